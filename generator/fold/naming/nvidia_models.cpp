#include "generator/fold/naming/nvidia_models.hpp"

namespace hone {

// The models up to Maxwell follow the list in the acorn-lib crate, 0.1.59, where it has them.
std::span<const NvidiaModels> nvidia_models() {
  using enum NvidiaBrand;
  static constexpr NvidiaModels kModels[] = {
      // Tesla
      {10, kGeforce, "8800{ultra,gtx,gts}"},
      {10, kQuadro, "fx{4600,5600} plex2100s4"},
      {10, kDataCentre, "{c,d,s}870"},
      {11, kGeforce,
       "9800{gx2,gtx+,gtx,gt} 9600{gso,gt} 9500gt 9400gt 8800{gts,gts512,gt,gs} 8600{gts,gt} "
       "8500gt 8400gs {9400,9300,8300,8200,8100}mgpu gtx{285,280,260}m gts{260,250}m gt230m "
       "9800m{gtx,gt,gts} 8800m{gtx,gts} 9700mgt 9650mgs 9600m{gt,gs} 9500m{gs,g} 9300m{gs,g} "
       "9200mgs 9100mg 9400m 8700mgt 8600m{gt,gs} 8400m{gt,gs} g{210,110,105}m gts{250,240,150} "
       "gt{130,120,100} g100"},
      {11, kQuadro,
       "nvs{450,420,295,290} nvs{320,160,150,140,135,130}m "
       "fx{4700,4700x2,3700,1800,1700,580,570,470,380,370,370lp} "
       "fx{3800,3700,3600,2800,2700,1700,1600,770,570,370,360}m"},
      {12, kGeforce,
       "gt{340,330,320,240,220,210} {205,210,310,315} gt{335,330,325,240}m gts{360,350}m g210m "
       "{305,310,315,320}m"},
      {11, kGeforce, "gt330"},
      {12, kQuadro, "400 nvs300 nvs{5100,3100,2100}m fx380{,lp} fx{1800,880,380}m"},
      {13, kGeforce, "gtx{295,285,280,275,260}"},
      {13, kQuadro, "fx{5800,4800,3800} cx plex2200{,d2}"},
      {13, kDataCentre, "c1060 s1070 m1060"},

      // Fermi
      {20, kGeforce, "gtx{590,580,570,480,470,465} gtx480m gtx560ti448{,cores}"},
      {20, kQuadro, "{6000,5000,4000} {5010,5000}m plex7000"},
      {20, kDataCentre, "c{2050,2070,2075} m{2050,2070,2075,2090} s{2050,2070}"},
      {21, kGeforce,
       "gtx560{,ti,se} gtx550{,ti} gtx555 gtx460{,se,v2} gts450 510 605 "
       "gt{730,640,630,625,620,610,545,530,520,440,430,420} gtx{675,670,580,570,560,485,470,460}m "
       "gt{720,710,635,630,625,620,555,550,540,525,520,445,435,425,420,415}m gt520mx gt640mle "
       "{820,810,800,710,705,610,410}m"},
      {21, kQuadro,
       "{2000,2000d,600} {4000,3000,2000,1000,500}m nvs{315,310} nvs{5400,5200,4200}m"},

      // Kepler
      {30, kGeforce,
       "gtx{770,760,690,680,670,660,650,645} gtx{760,660,650}ti gtx650tiboost gt{740,640,630} "
       "gtx{880,870,860,780,770,765,760,680,660}m gtx{680,675,670}mx "
       "gt{755,750,745,740,730,650,645,640}m gt640mle"},
      {30, kQuadro,
       "k{5000,4200,4000,2000,2000d,600,420} 410 nvs510 "
       "k{5100,5000,4100,4000,3100,3000,2100,2000,1100,1000,500}m"},
      {30, kDataCentre, "k{10,8,520,340,1,2}"},
      {32, kJetson, "tk1 k1"},
      {35, kGeforce,
       "gtx780{,ti} {,gtx}titan{black,z} gtxtitan gt{730,720,710,640,635,630} gt{740,730}m "
       "920{m,a} 910m"},
      {35, kQuadro, "k{6000,5200} k{610,510}m"},
      {35, kDataCentre, "k20{,c,m,s,x,xm} k40{,c,d,m,s,st,t}"},
      {37, kDataCentre, "k80"},

      // Maxwell
      {50, kGeforce,
       "gtx750{,ti} gtx745 gtx{960,950,860,850}m {945,940,930,845,840,830}m {940,930,920}mx "
       "gt940{m,mx} mx{130,110}"},
      {50, kQuadro,
       "k{2200,1200,620} k{2200,620}m m{1200,620,520} m{5000,4000,3000,2000,1000,600,500}m "
       "nvs810"},
      {50, kDataCentre, "m10"},
      {52, kGeforce, "gtx{980,970,960,950} gtx980ti gtx{980,970,965}m {,gtx}titanx{,maxwell}"},
      {52, kQuadro, "m{6000,5500,5000,4000,2200,2000} m5500m"},
      {52, kDataCentre, "m{60,40,6,4}"},
      {53, kJetson, "tx1 x1 nano"},

      // Pascal
      {60, kQuadro, "gp100"},
      {60, kDataCentre, "p100"},
      {61, kGeforce,
       "gtx{1080,1070,1050}{,ti} gtx1060 gt{1030,1010} titanx {,gtx}titan{xp,xpascal} "
       "mx{350,330,250,230,150}"},
      {61, kQuadro, "p{6000,5200,5000,4200,4000,3200,3000,2200,2000,1000,620,600,520,500,400}"},
      {61, kDataCentre, "p{40,6,4} p{102,104,106}100"},
      {62, kJetson, "tx2{,i,nx} x2"},

      // Volta and Turing
      {70, kGeforce, "titanv"},
      {70, kQuadro, "gv100"},
      {70, kDataCentre, "v100{,s,d,dx,x}"},
      {72, kJetson, "xavier{,nx} agxxavier xavieragx"},
      {75, kGeforce,
       "rtx{2080,2070,2060}{,super} rtx2080ti gtx{1660,1650}{,super,ti} gtx1630 titanrtx "
       "mx{550,450}"},
      {75, kQuadro, "rtx{8000,6000,5000,4000,3000} t{2000,1200,1000,600,550,500,400}"},
      {75, kDataCentre, "t{4,4g,10} cmp{30,40,50}hx"},

      // Ampere
      {80, kDataCentre, "a100{,x,d} a800 a30{,x} cmp170hx"},
      {86, kGeforce, "rtx{3090,3080,3070,3060,3050}{,ti} rtx2050 mx570{,a}"},
      {86, kQuadro, "rtxa{6000,5500,5000,4500,4000,3000,2000,1000,500,400}"},
      {86, kDataCentre, "a{40,16,10,10g,10m,2} cmp{70,90}hx"},
      {87, kJetson, "orin{,nx,nano,nanosuper,agx} agxorin"},

      // Ada and Hopper
      {89, kGeforce, "rtx4090{,d} rtx4080{,super} rtx4070{,super,ti,tisuper} rtx4060{,ti} rtx4050"},
      {89, kQuadro,
       "rtx{6000,5880,5000,4500,4000,3500,3000,2000,1000,500}ada{,lovelace} rtx2000eada"},
      {89, kNone, "rtx{6000,5000,4000,3000}"},
      {89, kDataCentre, "l{40,40s,40g,20,4,2}"},
      {90, kDataCentre, "h{100,200,800,20} gh200"},

      // Blackwell
      {100, kDataCentre, "b{100,200} gb200"},
      {103, kDataCentre, "b300 gb300"},
      {110, kJetson, "thor agxthor t{5000,4000}"},
      {120, kGeforce, "rtx5090{,d,dv2} rtx5080 rtx{5070,5060}{,ti} rtx5050"},
      {120, kQuadro, "rtxpro{6000,5000,4500,4000,3000,2000,1000,500}{,blackwell}"},
      {121, kDataCentre, "gb10 dgxspark"},
  };
  return kModels;
}

}  // namespace hone
