#!/usr/bin/env bash
# docs.sh write|check: renders the reference pages under docs/ from the provider's schemas and examples/.
# Run it with `make docs` or `make docs-check`, which build the provider first.
set -euo pipefail
cd "$(dirname "$0")/.."

generator=github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@v0.25.0
terraform=$(go run ./test-infra/cmd/tool terraform)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The generator looks the schema up under the default namespace, so the binary stands in for that address.
printf 'provider_installation {\n  dev_overrides { "hashicorp/kubernetes" = "%s" }\n}\n' "$PWD/bin" >"$work/cli.tfrc"
echo 'provider "kubernetes" {}' >"$work/main.tf"
TF_CLI_CONFIG_FILE=$work/cli.tfrc CHECKPOINT_DISABLE=1 "$terraform" -chdir="$work" providers schema -json >"$work/schema.json"

cp -R examples "$work/examples"
CGO_ENABLED=0 go run -trimpath "$generator" generate --provider-dir "$work" --provider-name kubernetes \
  --rendered-provider-name kubemorph --providers-schema "$work/schema.json" >"$work/log" 2>&1 || { cat "$work/log" >&2; exit 1; }

scripts/twins.sh "$work/docs/resources" "$work/docs/data-sources"
# Every other list takes the same arguments, less the kind.
find "$work/docs/list-resources" -name '*.md' ! -name manifest.md -delete

for page in index.md resources data-sources ephemeral-resources list-resources functions; do
  if [[ ${1-} == write ]]; then
    rm -rf "docs/$page"
    cp -R "$work/docs/$page" "docs/$page"
  elif ! diff -ru "docs/$page" "$work/docs/$page"; then
    echo "docs/$page is out of date: run make docs" >&2
    exit 1
  fi
done
