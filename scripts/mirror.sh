#!/usr/bin/env bash
# mirror.sh BINARY VERSION FOLDER: offers the provider as hashicorp/kubernetes in a filesystem mirror, and prints the remaining steps.
# Run it with `make mirror`. It writes only inside FOLDER.
set -euo pipefail
binary=$1 version=$2

if [[ ! $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  echo "Choose a version that every module's constraint on hashicorp/kubernetes accepts: make mirror AS_VERSION=2.99.0" >&2
  echo "\`terraform providers\` lists the constraints." >&2
  exit 2
fi
mkdir -p "$3"
folder=$(cd "$3" && pwd)
platform=$(go env GOOS)_$(go env GOARCH)

# Each CLI puts its own host before a short source address.
for host in registry.terraform.io registry.opentofu.org; do
  target=$folder/$host/hashicorp/kubernetes/$version/$platform
  mkdir -p "$target"
  install "$binary" "$target/terraform-provider-kubernetes_v$version"
done

sources='["registry.terraform.io/hashicorp/kubernetes", "registry.opentofu.org/hashicorp/kubernetes"]'
cat >"$folder/cli.tfrc" <<HCL
provider_installation {
  filesystem_mirror {
    path    = "$folder"
    include = $sources
  }
  direct {
    exclude = $sources
  }
}
HCL

cat <<TEXT
Installed kubemorph as hashicorp/kubernetes $version in $folder.
In each root module, run this, with tofu for terraform if you use OpenTofu:

  export TF_CLI_CONFIG_FILE=$(printf %q "$folder/cli.tfrc")
  test ! -e .terraform.lock.hcl || sed -i.before-kubemorph '/^provider ".*\/hashicorp\/kubernetes"/,/^}/d' .terraform.lock.hcl
  terraform init
  terraform plan

The plan should be empty. Every later run needs that variable too. If you have a CLI configuration
of your own, such as credentials, copy the file's provider_installation block into it instead.
docs/guides/migration.md says how to go back.
TEXT
