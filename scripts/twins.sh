#!/usr/bin/env bash
# twins.sh FOLDER...: rewrites the reference page of each name without _v1 to point to its twin's.
# It keeps its own list of arguments only where that differs. docs.sh runs it.
set -euo pipefail

arguments() { sed -n '/^## Import/q; /^## Schema/,$p' "$1"; }

for folder; do
  for page in "$folder"/*.md; do
    name=$(basename "$page" .md)
    case $name in
      daemonset) twin=daemon_set_v1 ;;
      *_v2beta2) twin=${name%beta2} ;;
      *) twin=${name}_v1 ;;
    esac
    [[ -e $folder/$twin.md ]] || continue
    heading=$(sed '/^# kubernetes_/q' "$page") own=$(arguments "$page")
    link="[\`kubernetes_$twin\`]($twin.md)"
    if [[ $own == "$(arguments "$folder/$twin.md")" ]]; then
      printf '%s\n\nAnother name for %s, with the same arguments.\n' "$heading" "$link" >"$page"
    else
      printf '%s\n\nAn older form of %s, which has the examples. Its arguments differ, and follow.\n\n%s\n' "$heading" "$link" "$own" >"$page"
    fi
  done
done
