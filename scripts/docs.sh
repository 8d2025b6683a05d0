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

# subcategory PROVIDER PAGE: prints the heading under which a registry lists the page. The first match counts.
subcategory() {
  case $1/$2 in
    helm/*) echo "Releases and charts" ;;
    kubectl/*_documents | kubectl/filename_list) echo "Reading YAML" ;;
    */server_version | */nodes | */all_namespaces | */namespace*) echo "Cluster and namespaces" ;;
    */manifest* | */bundle | */kustomization | */resource | */resources | */wait | */cleanup) echo "Any kind" ;;
    */patch | */labels | */annotations | */env | */node_taint | */*_data) echo "Parts of an object" ;;
    */config_map* | */secret*) echo "Configuration" ;;
    */*role* | */*service_account* | */token_request* | */certificate_signing*) echo "RBAC and credentials" ;;
    */*webhook* | */*admission* | */api_service*) echo "Admission and extension" ;;
    */service* | */ingress* | */network_policy* | */endpoint*) echo "Networking" ;;
    */persistent_volume* | */storage_class* | */csi_driver*) echo "Storage" ;;
    */horizontal* | */priority_class* | */runtime_class* | */resource_quota* | */limit_range* | */pod_disruption*) echo "Scaling and scheduling" ;;
    */deployment* | */stateful_set* | */daemon* | */*job* | */pod* | */replication_controller*) echo "Workloads" ;;
    *) echo "$1's page $2 has no subcategory: add it to scripts/docs.sh" >&2; return 1 ;;
  esac
}

# import_note PAGE: prints the Import section of a resource whose examples have no import.sh.
import_note() {
  if grep -qE '^(Another name for|An older form of) ' "$1"; then
    echo "See the Import section of the resource that is linked above."
  elif [[ $1 == */bundle.md ]]; then
    echo 'A bundle cannot be imported. Set `adopt = true` to take over objects that exist.'
  else
    echo "This resource cannot be imported."
  fi
}

# complete_pages PROVIDER: gives each page its subcategory, and each resource an Import section.
complete_pages() {
  local page heading
  for page in "$scratch/$1"/docs/*/*.md; do
    heading=$(subcategory "$1" "$(basename "$page" .md)")
    sed "s/^subcategory: .*/subcategory: \"$heading\"/" "$page" >"$scratch/page"
    if [[ $page == */resources/* ]] && ! grep -q '^## Import' "$page"; then
      printf '\n## Import\n\n%s\n' "$(import_note "$page")" >>"$scratch/page"
    fi
    mv "$scratch/page" "$page"
  done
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
complete_pages kubernetes
for page in index.md resources data-sources ephemeral-resources list-resources functions; do
  publish "$pages/$page" "docs/$page"
done

render helm examples/helm
complete_pages helm
publish "$scratch/helm/docs" docs/helm

render kubectl examples/kubectl
complete_pages kubectl
publish "$scratch/kubectl/docs" docs/kubectl
