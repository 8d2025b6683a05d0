version: "2"

run:
  tests: true
  build-tags: [realnodes]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kubemorph/terraform-provider-kubernetes]

linters:
  default: none
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errcheck
    - errorlint
    - gocritic
    - forbidigo
    - godox
    - govet
    - ineffassign
    - nolintlint
    - revive
    - staticcheck
    - testifylint
    - unconvert
    - unparam
    - unused

  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path: '^internal/engine/(run/delete|object/remote)\.go$|_test\.go$|^test-infra/'}

  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^(object\.Target\.BeginDelete|cluster\.Handle\.Delete)$', msg: only run/delete.go deletes}

    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration

    testifylint:
      # The tests compare exact numbers, and exact text where it happens to be JSON.
      disable: [float-compare, encoded-compare]

    # The layers. Tests may reach across them.
    depguard:
      rules:
        handlers:
          files: ["${config-path}/tfprotov6/**", "!$test"]
          deny:
            - {pkg: github.com/hashicorp/terraform-plugin-sdk, desc: the handlers speak the protocol directly}
            - {pkg: github.com/hashicorp/terraform-plugin-framework, desc: the handlers speak the protocol directly}
        helm:
          files: ["$all", "!**/internal/source/chart/helmlib/*.go", "!**/cmd/terraform-provider-helm/*.go", "!$test"]
          deny:
            - {pkg: helm.sh/helm, desc: only the Helm provider links Helm}
            - {pkg: github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart/helmlib, desc: only the Helm provider links Helm}
        pure:
          files: ["${config-path}/morph/**", "${config-path}/payload/**", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: morph and payload never talk to a cluster}
        below-the-protocol:
          files:
            - "${config-path}/morph/**"
            - "${config-path}/payload/**"
            - "${config-path}/internal/**"
            - "!${config-path}/internal/resource/typed/**"
            - "!$test"
          deny:
            - {pkg: github.com/hashicorp/terraform-plugin-go/tfprotov5, desc: only the handlers know the protocol}
            - {pkg: github.com/hashicorp/terraform-plugin-go/tfprotov6, desc: only the handlers know the protocol}
            - {pkg: github.com/hashicorp/terraform-plugin-sdk, desc: only internal/resource/typed uses the SDK}
            - {pkg: github.com/kubemorph/terraform-provider-kubernetes/tfprotov6, desc: "the handlers call down, never the reverse"}
        typed:
          files: ["${config-path}/internal/resource/typed/**", "!$test"]
          deny:
            - {pkg: github.com/kubemorph/terraform-provider-kubernetes/tfprotov6, desc: the two halves meet only in main.go}
        openapi:
          files: ["${config-path}/openapi/**", "!$test"]
          deny:
            - {pkg: github.com/hashicorp/, desc: openapi knows nothing of Terraform}
            - {pkg: github.com/opentofu/, desc: openapi knows nothing of Terraform}
            - {pkg: github.com/zclconf/go-cty, desc: openapi knows nothing of Terraform}
            - {pkg: github.com/kubemorph/terraform-provider-kubernetes/morph, desc: openapi knows nothing of Terraform}
            - {pkg: github.com/kubemorph/terraform-provider-kubernetes/payload, desc: openapi knows nothing of Terraform}
            - {pkg: github.com/kubemorph/terraform-provider-kubernetes/tfprotov6, desc: openapi knows nothing of Terraform}
