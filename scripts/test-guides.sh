#!/usr/bin/env bash
# Runs the commands of docs/guides as they stand, with an installation of the build, and prints what
# they print. A command is a line that starts with "$ ", or any line of an sh block.
#
#   scripts/test-guides.sh [BUILD_FOLDER [GUIDE...]]
#
# It needs a build with the tests. Commands for CLBlast's sources need CLBLAST_CHECKOUT.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tests/packaging/checks.sh"
build=$(realpath "${1:-$source_folder/build}")
guides=("${@:2}")
((${#guides[@]} > 0)) || guides=(new-device maintainer application own-kernel)

quietly cmake --install "$build" --prefix "$work/prefix"
export PATH=$work/prefix/bin:$PATH CMAKE_PREFIX_PATH=$work/prefix
export GIT_{AUTHOR,COMMITTER}_NAME=Reader GIT_{AUTHOR,COMMITTER}_EMAIL=reader@example.org GIT_PAGER=cat

# Tuning every family would take hours on a processor, so one stands for all.
hone() {
  if [[ $1 == tune && ${2:--} == -* && $* != *--spec* ]]; then
    set -- tune xaxpy --precision 32 "${@:2}"
  fi
  command hone "$@"
}

commands_of() {
  awk '/^```/ { is_shell = $0 == "```sh"; next }
       continued || is_shell || sub(/^\$ /, "") {
         continued = sub(/\\$/, "")
         printf "%s%s", $0, continued ? "" : "\n"
       }' "$source_folder/docs/guides/$1.md"
}

# Enters the folder in which the guide's reader starts. The maintainer gets what the contributor made.
set_scene() {
  case $1 in
    new-device)
      quietly git clone "$source_folder" "$work/hone"
      [[ -z ${CLBLAST_CHECKOUT:-} ]] || quietly git clone "$CLBLAST_CHECKOUT" "$work/CLBlast"
      ln -s "$build" "$work/hone/build"
      cd "$work/hone"
      ;;
    maintainer)
      quietly git clone "$source_folder" "$work/upstream"
      ln -s "$build" "$work/upstream/build"
      cd "$work/upstream"
      quietly git fetch "$work/hone" 'refs/heads/results-*:refs/heads/results-*'
      cp "$work"/hone/*.zip .
      ;;
    application)
      quietly cmake --build "$build" --target bench_application
      mkdir "$work/application" && cd "$work/application"
      ln -s "$build/bench_application" app
      printf '%s\n' m,n,k 512,512,512 64,64,2048 200,200,200 512,16,512 1024,1,1024 >shapes.csv
      ;;
    own-kernel)
      cp -r "$work/prefix/share/doc/hone/examples/capture" "$work"
      cd "$work/capture"
      ;;
  esac
}

# Names of branches and files hold the device's, which is the guides' only on their machine.
device_name=haswell-amd-epyc
for guide in "${guides[@]}"; do
  echo "== $guide"
  set_scene "$guide"
  [[ $guide != maintainer ]] || device_name=$(git branch --list 'results-*' | sed 's/.* results-//')
  mapfile -t commands < <(commands_of "$guide" | sed "s/haswell-amd-epyc/$device_name/g")
  ((${#commands[@]} > 0)) || fail "$guide has no commands"
  for command in "${commands[@]}"; do
    printf '\n$ %s\n' "$command"
    if [[ $command == *../CLBlast* && ! -d ../CLBlast ]]; then
      echo "skipped, as there is no checkout of CLBlast"
    else
      eval "$command" || fail "$guide: $command"
    fi
  done
done
