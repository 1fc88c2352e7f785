# Script mode: writes every file below FOLDER into the C++ source OUTPUT, as hone::NAME().
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.json ${FOLDER}/*.cl ${FOLDER}/*.hpp)
list(SORT names)
set(arrays "")
set(entries "")
set(number 0)
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  string(APPEND arrays "const char kFile${number}[] = {${bytes}0};\n")
  string(APPEND entries "      {\"${name}\", {kFile${number}, sizeof kFile${number} - 1}},\n")
  math(EXPR number "${number} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"family/embedded.hpp\"
namespace hone {
namespace {
${arrays}}
const std::map<std::string, std::string_view>& ${NAME}() {
  // Never destroyed, so that exit handlers may use them.
  static const auto& files = *new std::map<std::string, std::string_view>{
${entries}  };
  return files;
}
}
")
