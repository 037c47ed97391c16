#!/bin/sh
# Runs each search of a list, and fails unless it ends as the list says.
# Usage: check.sh VERIFIER LIST. A line of the list is: outcome, messages, switches.
set -eu

model=$(cd "$(dirname "$0")" && pwd)
verifier=$(realpath "$1")
list=$(realpath "$2")
# The verifier writes its trail to the present folder.
folder=${verifier%/*}/$(basename "$list" .txt)
mkdir -p "$folder"
cd "$folder"

# A search that was cut short also reports no errors.
outcome() {
  if grep -q '^pan:1: assertion violated' report; then
    sed -n 's/^pan:1: assertion violated.*checksAll||\([A-Z0-9_]*\).*/\1/p' report
  elif grep -qE '^pan:1: (acceptance cycle|invalid end state)' report; then
    echo K2_FINISHES
  elif grep -qE 'max search depth too small|Search not completed|out of memory' report; then
    echo truncated
  elif grep -q '^Full statespace search' report && grep -q 'errors: 0$' report; then
    echo holds
  fi
}

searches=0
while read -r expected messages switches; do
  case $expected in '' | '#'*) continue ;; esac
  settings="MESSAGES=$messages"
  options=
  case $expected in
    holds | K2_FINISHES) options=-a ;;
    truncated) options='-a -m20' ;;
    *) settings="$settings $expected=1" ;;
  esac
  for switch in $switches; do
    grep -q "each($switch)" "$model/settings.pml" || { echo "The model has no $switch" >&2; exit 1; }
    settings="$settings $switch=1"
  done

  rm -f rotation.pml.trail
  # shellcheck disable=SC2086
  env -i $settings "$verifier" -n -m100000 -w22 $options >report 2>&1 || echo "exit status $?" >>report
  found=$(outcome)
  if [ "$found" != "$expected" ]; then
    cat report
    # shellcheck disable=SC2086
    [ ! -f rotation.pml.trail ] || env -i $settings "$verifier" -S -r rotation.pml.trail | sed '/^global vars/,$d'
    echo "The model with $settings: expected $expected, found ${found:-no result}" >&2
    exit 1
  fi
  states=$(sed -n 's/^ *\([0-9.e+]*\) states, stored.*/\1/p' report)
  printf '%-17s %9s states  %s messages  %s\n' "$found" "$states" "$messages" "$switches"
  searches=$((searches + 1))
done <"$list"
[ "$searches" -gt 0 ]
