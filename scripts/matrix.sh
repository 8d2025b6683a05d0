#!/usr/bin/env bash
# Runs the tests that drive a CLI on the oldest and newest supported releases, which come from conda-forge.
set -uo pipefail
cd "$(dirname "$0")/.."

# Tests that use what the old CLIs lack: provider functions (Terraform), moves between types, import by identity,
# and write-only arguments, which the examples and the typed resources' fullest configuration have too.
new_clis='^TestFunctionsDecode/terraform|MovedBlock|RemovedBlock|ByIdentity|^TestWriteOnly|ValidExample'
# Ephemeral resources are as new as those.
new_clis+='|^TestAnEphemeral|^TestADeniedCertificate|^TestMovingATypedWorkload|^TestAnImportedPolicy'
new_clis+='|^TestEveryTypeDoes|^TestThePeersStateOpens|^TestWhatCannotChangeInPlace'
# Queries and mocks are newer than the old Terraform too.
new_clis+='|^TestAQuery|^TestTheExampleModule'
# This one needs a Service field that has no argument, and the first such came with Kubernetes 1.30.
new_kubernetes='^TestWhatOthersAdd'
# So did version v1 of ValidatingAdmissionPolicy.
new_kubernetes+='|^TestAn?(Weakened|Imported|Bad|Renamed)?Policy'
# Before that, a CSIDriver's podInfoOnMount could not change, and hashicorp/kubernetes fails on its half of this comparison.
new_kubernetes+='|^TestTheWorkloadsAndOtherKinds'

failed=0
row() { # row TERRAFORM TOFU KUBERNETES TESTS_LEFT_OUT
  local verdict=passed
  TERRAFORM_VERSION=$1 TOFU_VERSION=$2 KUBERNETES_VERSION=$3 go run ./test-infra/cmd/with-cluster \
    go test -count=1 -timeout=30m -parallel=4 -skip "$4" ./test-infra/e2e ./test-infra/typed || { verdict=FAILED; failed=1; }
  echo "Terraform $1, OpenTofu $2, Kubernetes $3: $verdict"
}

row 1.5.7 1.9.1 1.34.3 "$new_clis"
row 1.15.5 1.11.5 1.29.4 "$new_kubernetes"
exit "$failed"
