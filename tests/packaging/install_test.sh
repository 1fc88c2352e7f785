#!/bin/bash
# Installs the build in $1 to a temporary prefix, moves that, and uses it from there.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/checks.sh"

prefix="$work/moved prefix"
quietly cmake --install "$1" --prefix "$work/prefix"
quietly cmake --install "$1" --prefix "$work/prefix" --component clblast-tuners
mv "$work/prefix" "$prefix"
PATH=$prefix/bin:$PATH
cd "$work" || exit

check_loop
expect "the tuners' names lead to hone" 14 \
  "$(find -L "$prefix/bin" -name 'clblast_tuner_*' -samefile "$prefix/bin/hone" | wc -l)"
expect "vcpkg.json has the version" "$(hone --version)" \
  "hone $(jq -r .version "$source_folder/vcpkg.json")"

check_consumer find_package -DCMAKE_PREFIX_PATH="$prefix"
# From the folder as it is, committed or not. scripts/test-package.sh fetches through git.
check_consumer FetchContent -DHONE_URL=unused -DFETCHCONTENT_SOURCE_DIR_HONE="$source_folder"
check_runtime_consumer find_package -DCMAKE_PREFIX_PATH="$prefix"

if [[ -x $1/preload_application ]]; then
  expect_part "the installed hone run serves a product" "served 1 of 1 call" \
    "$(hone run --serve-all --report -- "$1/preload_application" plain 2>&1)"
else
  echo "skipped: the installed hone run, which needs CLBlast"
fi

tables_after_building() {
  quietly cmake --build regenerating --target tuning
  find regenerating/tuning_generated -name 'pad_*.hpp' -printf '%f\n' | sort | xargs
}

cp -r results "odd [results]"
quietly cmake -S "$source_folder/tests/packaging/consumer" -B regenerating -DHONE_URL=unused \
  -DFETCHCONTENT_SOURCE_DIR_HONE="$source_folder" -DRESULTS="$work/odd [results]"
expect "a build generates the tables" pad_32.hpp "$(tables_after_building)"
jq '.precision = 64' results/*/*/pad_32.json >"odd [results]/more.json"
expect "it takes in a new result" "pad_32.hpp pad_64.hpp" "$(tables_after_building)"
jq '.precision = 16' results/*/*/pad_32.json >"odd [results]/more.json"
expect "and a changed one" "pad_16.hpp pad_32.hpp" "$(tables_after_building)"
rm "odd [results]/more.json"
expect "and drops a removed one" pad_32.hpp "$(tables_after_building)"

# Prints what bash offers for the last of the given words.
offers() {
  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
  "_$1" "$1" "${*: -1}" "${*: -2:1}"
  echo "${COMPREPLY[*]}"
}

checked=' '
for program in hone hone-db; do
  # shellcheck disable=SC1090
  source "$prefix/share/bash-completion/completions/$program"
  page=$(sed 's/\\-/-/g' "$prefix/share/man/man1/$program.1")
  for command in $("$program" --help | sed -n '/^Subcommands:/I,$s/^  \([a-z-]\+\) .*/\1/p'); do
    expect_part "bash completes $command" " $command " " $(offers "$program" "") "
    flags=" $(offers "$program" "$command" -) "
    for flag in $("$program" "$command" --help | grep -oE '^ {2,10}--[a-z-]+'); do
      [[ $flags == *" $flag "* ]] || fail "bash does not complete $command $flag"
      [[ $page == *"\\fB$flag\\fR"* ]] || fail "the manual page lacks $command $flag"
      checked+="$flag "
    done
  done
done
expect_part "the flags of --help were found" " --compile-timeout " "$checked"
expect "bash completes families" "xgemm xgemm_direct" "$(offers hone tune --fresh xgemm)"
expect "bash completes choices" exhaustive "$(offers hone tune --search e)"
expect "bash completes folders" database "$(offers hone-db generate --out da)"
