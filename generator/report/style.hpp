#pragma once

namespace hone {

inline constexpr const char* kReportStyle = R"css(
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --text: #1b2230; --soft: #566176;
  --rule: #dde1e8; --ink: #2f6fdb; --dot: #8794ab; }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151c; --card: #1a202b; --text: #e4e8f0; --soft: #9ba7bb; --rule: #303a4a;
    --ink: #6aa5ff; --dot: #6d7b94; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 16px; max-width: 1160px; background: var(--page); color: var(--text);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 1.5em; margin: 0; }
h2 { font-size: 1.25em; margin: 28px 0 2px; }
h3 { font-size: 1.05em; margin: 0; }
h4 { font-size: .87em; margin: 10px 0 0; }
h3 span { font-weight: normal; margin-left: 8px; }
p, ul { margin: 2px 0 6px; color: var(--soft); font-size: .93em; }
a { color: var(--ink); }
code { font: .9em ui-monospace, monospace; }
code span { display: inline-block; }
summary { font-weight: 600; padding: 10px 0; cursor: pointer; }
.card { background: var(--card); border: 1px solid var(--rule); border-radius: 8px; padding: 12px;
  margin: 6px 0 10px; }
.charts { display: grid; gap: 8px 20px; align-items: start;
  grid-template-columns: repeat(auto-fill, minmax(min(290px, 100%), 1fr)); }
figure { margin: 4px 0 0; max-width: 440px; }
figcaption { font-size: .87em; font-weight: 600; margin-bottom: 4px; }
svg { display: block; width: 100%; overflow: visible; }
svg.cell { display: inline-block; width: clamp(64px, 12vw, 140px); vertical-align: middle; }
td span { display: inline-block; width: 4.6em; }
text { fill: var(--soft); font-size: 10.5px; }
rect { fill: var(--ink); }
path { fill: none; }
.rule { stroke: var(--rule); }
.mark { stroke: var(--text); stroke-dasharray: 2 3; }
.dots { stroke: var(--dot); stroke-width: 3; stroke-linecap: round; opacity: .7; }
.best { stroke: var(--ink); stroke-width: 2; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: .9em; }
th, td { text-align: left; vertical-align: top; padding: 4px 14px 4px 0; overflow-wrap: normal; }
tr + tr { border-top: 1px solid var(--rule); }
td code { overflow-wrap: anywhere; }
)css";

}  // namespace hone
