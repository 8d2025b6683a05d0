#!/usr/bin/env bash
# mirror.sh FOLDER BINARY VERSION [BINARY VERSION]: offers each provider that has a version under the original's address in a filesystem mirror,
# and prints the remaining steps. Run it with `make mirror`. It writes only inside FOLDER.
set -euo pipefail
target_folder=$1
shift

refuse() {
  echo "Choose a version that every module's constraint on the provider accepts:" >&2
  echo "  make mirror AS_VERSION=2.99.0           for hashicorp/kubernetes" >&2
  echo "  make mirror HELM_AS_VERSION=3.99.0      for hashicorp/helm, where 2.99.0 has the syntax of version 2" >&2
  echo "  make mirror KUBECTL_AS_VERSION=2.99.0   for alekc/kubectl, or 1.99.0 for gavinbunney/kubectl" >&2
  echo "Give several for several. \`terraform providers\` lists the constraints." >&2
  exit 2
}

binaries=() versions=()
while (($#)); do
  if [[ -n $2 ]]; then
    [[ $2 =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] || refuse
    binaries+=("$1") versions+=("$2")
  fi
  shift 2
done
((${#binaries[@]})) || refuse

mkdir -p "$target_folder"
folder=$(cd "$target_folder" && pwd)
platform=$(go env GOOS)_$(go env GOARCH)
sources='' unlock=''
for i in "${!binaries[@]}"; do
  name=${binaries[i]##*terraform-provider-} version=${versions[i]}
  case $name/$version in
    kubectl/1.*) namespace=gavinbunney ;;
    kubectl/*) namespace=alekc ;;
    *) namespace=hashicorp ;;
  esac
  # Each CLI puts its own host before a short source address.
  for host in registry.terraform.io registry.opentofu.org; do
    target=$folder/$host/$namespace/$name/$version/$platform
    mkdir -p "$target"
    install "${binaries[i]}" "$target/terraform-provider-${name}_v$version"
    sources+="${sources:+, }\"$host/$namespace/$name\""
  done
  unlock+="${unlock:+; }/^provider \".*\\/$namespace\\/$name\"/,/^}/d"
  echo "Installed kubemorph as $namespace/$name $version in $folder."
done

cat >"$folder/cli.tfrc" <<HCL
provider_installation {
  filesystem_mirror {
    path    = "$folder"
    include = [$sources]
  }
  direct {
    exclude = [$sources]
  }
}
HCL

cat <<TEXT
In each root module, run this, with tofu for terraform if you use OpenTofu:

  export TF_CLI_CONFIG_FILE=$(printf %q "$folder/cli.tfrc")
  test ! -e .terraform.lock.hcl || sed -i.before-kubemorph '$unlock' .terraform.lock.hcl
  terraform init
  terraform plan

The plan should be empty. Every later run needs that variable too. If you have a CLI configuration
of your own, such as credentials, copy the file's provider_installation block into it instead.
docs/guides/switching.md says how to go back.
TEXT
