#!/usr/bin/env bash
# Checks that the manual's links lead to files and headings that exist, and that it stays short.
set -euo pipefail
cd "$(dirname "$0")/.."
most_words=20000

anchors_of() {
  sed -n 's/^#\{1,\} //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

status=0
while IFS=: read -r page link; do
  link=${link#](}
  file=${link%%#*}
  target=$(dirname "$page")/${file:-${page##*/}}
  if [[ ! -e $target ]] || { [[ $link == *#* ]] && ! grep -qxF "${link#*#}" <(anchors_of "$target"); }; then
    echo "$page: the link $link leads nowhere" >&2
    status=1
  fi
done < <(grep -o '](\([^):]*\))' ./*.md docs/*.md docs/*/*.md | sed 's/)$//')

words=$(cat README.md docs/*.md docs/*/*.md | wc -w)
if ((words > most_words)); then
  echo "The manual has $words words, and may have $most_words." >&2
  status=1
fi
exit "$status"
