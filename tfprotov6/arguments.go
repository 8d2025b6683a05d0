package tfprotov6

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// This file declares and decodes the arguments that several resources share.

func adoptArgument() *declared {
	return optional("adopt", tftypes.Bool, "Take over an object that exists, instead of refusing to create it. "+
		"Fields that kubectl, Helm or another deployment tool set, and that the manifest lacks, are removed.")
}

func computedFieldsArgument() *declared {
	return optional("computed_fields", stringList, "Paths that others may change, such as `spec.replicas`. "+
		"They show no drift and, once another manager has changed them, are sent again only when their configured value changes.")
}

func deletionPolicyArgument() *declared {
	return optional("deletion_policy", tftypes.String, "What a destroy does: `background` (the default) or `foreground` deletes the object "+
		"and its dependents, `orphan` leaves the dependents, and `keep` leaves everything. A change takes effect once applied.")
}

func allowDataLossArgument() *declared {
	return optional("allow_data_loss", stringList, "Objects that may be lost as a side effect, with all that goes along, each as a key such as "+
		"`PersistentVolumeClaim/shop/ledger`. A plan that would lose other data is an error, which gives the line to add. `protected_kinds` outranks it.")
}

// allowedLosses returns the known keys of allow_data_loss.
func allowedLosses(values attributes) ([]string, error) {
	return parseEach(values, "allow_data_loss", "Invalid key", func(key string) (string, error) {
		if parts := strings.Split(key, "/"); len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
			return "", fmt.Errorf("%q is not the key of an object. Write Kind/namespace/name, with Kind.group outside the core group, "+
				"and with no namespace for a cluster-scoped object", key)
		}
		return key, nil
	})
}

func pendingAttribute() *declared {
	return computed("pending", tftypes.String, "Null when all is well. Otherwise why the next apply has work to do, such as a wait that failed.")
}

func ownerAttribute() *declared {
	return computed("owner_id", tftypes.String, "The mark that this resource leaves on what it adopts. It never deletes an object that bears another.")
}

func fieldManagerBlock(defaultName, takenFrom string) *nested {
	return block("field_manager", "The name under which fields are written, and what happens on a conflict.", []*declared{
		optional("name", tftypes.String, "The manager's name. Defaults to "+defaultName+"."),
		optional("force_conflicts", tftypes.Bool, "Whether to take fields that another manager has set to other values. "+
			"Unset, they are taken "+takenFrom+"."),
	})
}

func applyManagerBlock() *nested {
	return fieldManagerBlock("`Terraform`", "only from kubectl and from other Terraform providers")
}

func timeoutsBlock(operations ...string) *nested {
	var limits []*declared
	for _, operation := range operations {
		limits = append(limits, optional(operation, tftypes.String, fmt.Sprintf("The time limit for each %s, such as `30s` or `1h`. Defaults to `10m`.", operation)))
	}
	return block("timeouts", "Time limits, waits included.", limits)
}

// specOf decodes the arguments that say how objects are applied.
func specOf(values attributes) (object.Spec, error) {
	var manager struct {
		Name  string `json:"name"`
		Force *bool  `json:"force_conflicts"`
	}
	managerErr := values.bindBlock("field_manager", &manager)
	if len(manager.Name) > 128 || strings.ContainsFunc(manager.Name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		managerErr = problem.New("Invalid field manager", "field_manager.name must be at most 128 printable characters.").At("field_manager[0].name")
	}
	computed, computedErr := parseEach(values, "computed_fields", "Invalid path", morph.ParsePath)
	visibility, visibilityErr := visibilityIn(values)
	spec := object.Spec{Computed: computed, Manager: manager.Name, Force: manager.Force}.WithVisibility(visibility)
	return spec, errors.Join(managerErr, computedErr, visibilityErr)
}

// plannedAdoptionID is unknown where an apply may adopt for the first time.
func plannedAdoptionID(config attributes, prior any) any {
	if prior == nil && !morph.IsZero(config.get("adopt")) {
		return unknown
	}
	return prior
}

// adoptionIDFor returns the mark to leave on an adopted object, or "" if the values don't allow adoption.
func adoptionIDFor(values attributes, existing string) string {
	switch {
	case morph.IsZero(values.get("adopt")):
		return ""
	case existing != "":
		return existing
	}
	return object.NewAdoptionID()
}

func deletionPolicy(values attributes) (change.Policy, error) {
	policy := change.Policy(values.text("deletion_policy"))
	if policy != "" && !slices.Contains(change.Policies, policy) {
		return policy, problem.New("Invalid deletion policy",
			`deletion_policy is %q. Use "background", "foreground", "orphan" or "keep".`, policy).At("deletion_policy")
	}
	return policy, nil
}

func timeouts(values attributes) (map[string]time.Duration, error) {
	var written map[string]string
	faults := []error{values.bindBlock("timeouts", &written)}
	limits, at := map[string]time.Duration{}, "timeouts[0]."
	if values.object("timeouts") != nil {
		at = "timeouts."
	}
	for _, operation := range []string{"create", "read", "update", "delete"} {
		limits[operation] = object.DefaultTimeout
		if written[operation] == "" {
			continue
		}
		limit, err := time.ParseDuration(written[operation])
		limits[operation] = limit
		if err != nil || limit <= 0 {
			faults = append(faults, problem.New("Invalid timeout", `timeouts.%s is %q. Write a positive duration such as "30s", "10m" or "1h30m".`,
				operation, written[operation]).At(at+operation))
		}
	}
	return limits, errors.Join(faults...)
}

// timed runs work under the operation's timeout.
func timed(ctx context.Context, values attributes, operation string, work func(context.Context) error) error {
	limits, err := timeouts(values)
	if err != nil {
		return err
	}
	ctx, cancel := object.WithTimeout(ctx, operation, limits[operation])
	defer cancel()
	return work(ctx)
}

// operationOn names what an apply does, as the timeouts block does.
func operationOn(prior instance) string {
	if prior.values == nil {
		return "create"
	}
	return "update"
}

// validateShared checks the shared arguments, of which a type may lack some.
func validateShared(config attributes) error {
	_, specErr := specOf(config)
	_, policyErr := deletionPolicy(config)
	_, timeoutsErr := timeouts(config)
	_, waitErr := waitOf(config)
	_, lossErr := allowedLosses(config)
	return errors.Join(specErr, policyErr, lossErr, timeoutsErr, waitErr, validateKubeConfig(config))
}

// checkChoice refuses a known value that is none of the choices.
func checkChoice(config attributes, name string, choices ...string) error {
	if value := config.text(name); value != "" && !slices.Contains(choices, value) {
		return problem.New("Invalid "+name, `%s is %q. Write "%s".`, name, value, strings.Join(choices, `" or "`)).At(name)
	}
	return nil
}
