#!/usr/bin/env bash
# docs.sh write|check: renders the reference pages under docs/ from the providers' schemas and examples/.
# Run it with `make docs` or `make docs-check`, which build the providers first.
set -euo pipefail
cd "$(dirname "$0")/.."
mode=${1-}

generator=github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@v0.25.0
terraform=$(go run ./test-infra/cmd/tool terraform)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# render NAME EXAMPLES: leaves a provider's pages in $scratch/NAME/docs.
render() {
  local name=$1 work=$scratch/$1
  mkdir "$work"
  # The generator looks the schema up under the default namespace, so the binary stands in for that address.
  printf 'provider_installation {\n  dev_overrides { "hashicorp/%s" = "%s" }\n}\n' "$name" "$PWD/bin" >"$work/cli.tfrc"
  echo "provider \"$name\" {}" >"$work/main.tf"
  TF_CLI_CONFIG_FILE=$work/cli.tfrc CHECKPOINT_DISABLE=1 "$terraform" -chdir="$work" providers schema -json >"$work/schema.json"

  cp -R "$2" "$work/examples"
  CGO_ENABLED=0 go run -trimpath "$generator" generate --provider-dir "$work" --provider-name "$name" \
    --rendered-provider-name kubemorph --providers-schema "$work/schema.json" >"$work/log" 2>&1 || { cat "$work/log" >&2; exit 1; }
}

# publish RENDERED PATH: writes or compares one page or folder.
publish() {
  if [[ $mode == write ]]; then
    rm -rf "$2"
    cp -R "$1" "$2"
  elif ! diff -ru "$2" "$1"; then
    echo "$2 is out of date: run make docs" >&2
    exit 1
  fi
}

render kubernetes examples
pages=$scratch/kubernetes/docs
scripts/twins.sh "$pages/resources" "$pages/data-sources"
# Every other list takes the same arguments, less the kind.
find "$pages/list-resources" -name '*.md' ! -name manifest.md -delete
for page in index.md resources data-sources ephemeral-resources list-resources functions; do
  publish "$pages/$page" "docs/$page"
done

render helm examples/helm
publish "$scratch/helm/docs" docs/helm

render kubectl examples/kubectl
publish "$scratch/kubectl/docs" docs/kubectl
