#!/usr/bin/env bash
# demo.sh terraform|tofu: applies, plans and destroys a copy of examples/quickstart.
# `make demo` runs it under with-cluster, which gives it the cluster and the provider.
set -euo pipefail
cd "$(dirname "$0")/.."

name=${1:-}
[[ $name == terraform || $name == tofu ]] || { echo "CLI must be terraform or tofu, not '$name'" >&2; exit 2; }
: "${TEST_KUBECONFIG:?run this with make demo}" "${TEST_PROVIDER_BINARY:?run this with make demo}"
program=$(go run ./test-infra/cmd/tool "$name")
platform=$(go env GOOS)_$(go env GOARCH)
work=$(mktemp -d)
applied=

# The user's own TF_* and KUBE_* variables stay out. HOME stays, for a kubeconfig's exec plugin.
run() {
  printf '\n$ %s\n' "$name $*"
  env -i PATH="$PATH" HOME="$HOME" CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1 TF_INPUT=0 \
    TF_CLI_CONFIG_FILE="$work/cli.tfrc" TF_VAR_kubeconfig="$TEST_KUBECONFIG" \
    "$program" -chdir="$work/quickstart" "$@"
}

# Destroying here also covers a failure or Ctrl-C, which matters on a cluster that outlives the demo.
finish() {
  local status=$?
  if [[ $applied ]]; then run destroy -auto-approve || status=$?; fi
  rm -rf "$work"
  exit "$status"
}
trap finish EXIT

for host in registry.terraform.io registry.opentofu.org; do
  folder=$work/mirror/$host/kubemorph/kubernetes/0.0.1/$platform
  mkdir -p "$folder"
  ln -s "$TEST_PROVIDER_BINARY" "$folder/terraform-provider-kubernetes_v0.0.1"
done
printf 'provider_installation {\n  filesystem_mirror { path = "%s" }\n}\n' "$work/mirror" >"$work/cli.tfrc"
mkdir "$work/quickstart"
cp examples/quickstart/*.{tf,yaml} "$work/quickstart"

run init >/dev/null
applied=yes
run apply -auto-approve
run plan -detailed-exitcode
