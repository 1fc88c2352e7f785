// The parameters reach it only through `steps`, so the driver's cache serves every candidate and
// what is left to measure is Hone itself.
__kernel void spin(volatile __global float* x, const int steps) {
  for (int i = 0; i <= steps; ++i) x[0] = 2;
}
