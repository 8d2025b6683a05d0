package typed

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// withUnknown returns a configuration in which the value at a path is unknown.
func withUnknown(config map[string]any, path string) map[string]any {
	return payload.Object(morph.KnownPath(path).Set(config, unknown))
}

func TestAnUnknownValueReplacesOnlyWhereHashicorpsProviderDoes(t *testing.T) {
	const (
		pods  = "spec[0].template[0].spec[0]."
		size  = "spec[0].volume_claim_template[0].spec[0].resources[0].requests"
		claim = `volume_claim_template: [{metadata: [{name: d}], spec: [{resources: [{requests: {storage: 1Gi}}]}]}], `
	)
	set, task := workload(`service_name: s, `+claim, app), workload(``, app+`, volume: [{name: v, secret: [{secret_name: s}]}]`)
	optional := func(value string) string {
		return workload(``, `container: [{name: a, env_from: [{secret_ref: [{name: s, optional: `+value+`}]}]}]`)
	}
	for _, c := range []struct {
		kind                *kind
		config, late, wants string
	}{
		{statefulSet, set, size + ".storage", ""},
		{statefulSet, set, "spec[0].service_name", "spec[0].service_name"},
		{job, task, pods + "volume[0].secret[0].secret_name", ""},
		{job, task, pods + "volume[0].name", ""},
		{job, task, pods + "container[0].image", pods + "container[0].image"},
		{job, optional("false"), pods + "container[0].env_from[0].secret_ref[0].optional", ""},
		{job, optional("true"), pods + "container[0].env_from[0].secret_ref[0].optional", pods + "container[0].env_from[0].secret_ref[0].optional"},
		{pod, `{spec: [{toleration: [{key: a}], ` + app + `}]}`, "spec[0].toleration[0].key", "spec[0].toleration[0].key"},
		{storageClass, `{storage_provisioner: p, reclaim_policy: Retain}`, "reclaim_policy", ""},
	} {
		r := &resource{t: t, kind: c.kind}
		r.apply(c.config, `{}`)
		paths := morph.Texts(r.planOf(withUnknown(r.arguments(c.config), c.late), true).pathsRequiringReplace())
		assert.Equal(t, c.wants != "", len(paths) > 0, c.late)
		assert.Subset(t, paths, strings.Fields(c.wants), c.late)
	}

	r := &resource{t: t, kind: statefulSet}
	r.apply(set, `{}`)
	larger := r.arguments(strings.Replace(set, "1Gi", "2Gi", 1))
	assert.Equal(t, size, replaced(r.planOf(withUnknown(larger, "spec[0].template[0].spec[0].container[0].image"), true)))
	assert.Empty(t, replaced(r.planOf(larger, false)), "the second plan must add no replacement")
}

func TestAnUnknownForEachReplacesOnlyWhereHashicorpsProviderDoes(t *testing.T) {
	const (
		pods   = "spec[0].template[0].spec[0]."
		volume = `{spec: [{persistent_volume_source: [{nfs: [{server: s, path: /}]}]}]}`
	)
	task := workload(``, `container: [{name: a, env: [{name: A, value: "1"}], volume_mount: [{name: v, mount_path: /v}]}], volume: [{name: v}]`)
	for _, c := range []struct {
		kind          *kind
		config, block string
		replaces      bool
	}{
		{job, task, pods + "container[0].env", false},
		{job, task, pods + "container", false},
		{job, task, pods + "volume", false},
		{job, task, pods + "container[0].liveness_probe", false},
		{job, task, pods + "container[0].volume_mount", true},
		{job, task, "spec[0].template", true},
		{replicationController, task, pods + "container[0].env", false},
		{pod, `{spec: [{toleration: [{key: a}], ` + app + `}]}`, "spec[0].toleration", false},
		{persistentVolume, volume, "spec[0].persistent_volume_source[0].nfs", false},
		{statefulSet, workload(`service_name: s, `, app), "spec[0].volume_claim_template", true},
	} {
		r := &resource{t: t, kind: c.kind}
		r.apply(c.config, `{}`)
		assert.Equal(t, c.replaces, replaced(r.planOf(withUnknown(r.arguments(c.config), c.block), true)) != "", c.block)
	}
}

func TestAPlanWithoutARefreshReplacesWhereHashicorpsProviderDoes(t *testing.T) {
	const retained = `{storage_provisioner: p, reclaim_policy: Retain}`
	r := &resource{t: t, kind: storageClass}
	r.apply(retained, `{}`)
	changed := r.arguments(strings.Replace(retained, "Retain", "Delete", 1))
	assert.Equal(t, "reclaim_policy", replaced(r.planIn(session.NewHolder("test").Current(), changed)))
	assert.Empty(t, replaced(r.planOf(changed, false)))

	renamed := r.arguments(`{metadata: [{name: other}], storage_provisioner: p, reclaim_policy: Retain}`)
	assert.Equal(t, "metadata[0].name", replaced(r.planIn(session.NewHolder("test").Current(), renamed)))
	applying := session.NewHolder("test").Current()
	applying.BeginApplying()
	late := planning{newDraft(r.kind.arguments(), renamed, r.state, r.memo), r.kind, applying}
	require.ErrorContains(t, late.completePlan(t.Context()), "metadata[0].name, which the plan did not know")

	set := workload(`service_name: s, volume_claim_template: [{metadata: [{name: d}], spec: [{resources: [{requests: {storage: 1Gi}}]}]}], `, app)
	r = &resource{t: t, kind: statefulSet}
	r.apply(set, `{}`)
	assert.Empty(t, replaced(r.planIn(session.NewHolder("test").Current(), r.arguments(strings.Replace(set, "1Gi", "2Gi", 1)))))

	withVolume := func(secret string) string {
		return workload(``, app+`, volume: [{name: v, secret: [{secret_name: `+secret+`}]}]`)
	}
	r = &resource{t: t, kind: replicationController}
	r.apply(withVolume("a"), `{}`)
	assert.Empty(t, replaced(r.planIn(session.NewHolder("test").Current(), r.arguments(withVolume("b")))), "the server takes this update")
}

func TestAnUnknownValueLeavesTheKnownChangesInThePlan(t *testing.T) {
	config := func(image string) string {
		return workload(``, `container: [{name: a, image: "`+image+`", env: [{name: A, value: "1"}]}]`)
	}
	const container = "spec[0].template[0].spec[0].container[0]."
	r := &resource{t: t, kind: deployment}
	r.apply(config("a:1"), `{}`)
	r.memo = privateData{}
	p := r.planOf(withUnknown(r.arguments(config("a:2")), container+"env[0].value"), true)
	assert.Equal(t, "a:2", morph.KnownPath(container+"image").Get(p.plan))
	assert.Equal(t, "A", morph.KnownPath(container+"env[0].name").Get(p.plan))
}

func TestTheSecondPlanOfAnyKindAgreesWithTheFirst(t *testing.T) {
	types := resourceTypes()
	for _, k := range catalogue {
		valueType := types[typePrefix+k.types[0]].valueType()
		declared := k.arguments().Without("overlay").Schema()
		for seed := range uint64(24) {
			random := randomConfigs{rand.New(rand.NewPCG(seed, 0))}
			r := &resource{t: t, kind: k}
			before := random.block(declared, nil)
			r.applyPlan(r.planOf(before, true), `{}`)
			r.state = attr.Arguments(attr.Encode(r.state, valueType))
			if seed%3 == 0 {
				r.memo = privateData{}
			}

			after := before
			if seed%2 == 0 {
				after = random.block(declared, before)
			}
			asCLIGives := func(config any) map[string]any { return attr.Arguments(attr.Encode(config, valueType)) }
			first := r.planOf(asCLIGives(random.withUnknowns(after, 3+random.IntN(len(textsIn(after))))), true)
			if len(first.pathsRequiringReplace()) == 0 && !payload.Known(first.config) {
				second := r.planOf(asCLIGives(after), false)
				where := fmt.Sprint(k.types[0], ", seed ", seed)
				require.Empty(t, replaced(second), where)
				require.Empty(t, findDisagreement(attr.Encode(first.plan, valueType), attr.Encode(second.plan, valueType)), where)
			}
		}
	}
}

// findDisagreement returns where a second plan differs from what the first knew, by Terraform's rules, or "".
func findDisagreement(first, second cty.Value) string {
	var parts map[string][2]cty.Value
	switch {
	case !first.IsKnown():
		return ""
	case first.IsNull() || second.IsNull() || !second.IsKnown() || first.Type().IsPrimitiveType():
		if first.RawEquals(second) {
			return ""
		}
		return fmt.Sprintf(": was %#v, is %#v", first, second)
	case first.Type().IsSetType():
		return findSetDisagreement(first.AsValueSlice(), second.AsValueSlice())
	case first.LengthInt() != second.LengthInt():
		return ": has another length"
	default:
		parts = map[string][2]cty.Value{}
		for a, b := first.ElementIterator(), second.ElementIterator(); a.Next() && b.Next(); {
			key, was := a.Element()
			_, is := b.Element()
			parts[key.GoString()] = [2]cty.Value{was, is}
		}
	}
	for key, part := range parts {
		if found := findDisagreement(part[0], part[1]); found != "" {
			return "." + key + found
		}
	}
	return ""
}

func findSetDisagreement(first, second []cty.Value) string {
	for _, is := range second {
		if !slices.ContainsFunc(first, func(was cty.Value) bool { return findDisagreement(was, is) == "" }) {
			return fmt.Sprintf(": has the new item %#v", is)
		}
	}
	for _, was := range first {
		if !slices.ContainsFunc(second, func(is cty.Value) bool { return findDisagreement(was, is) == "" }) {
			return fmt.Sprintf(": lacks the item %#v", was)
		}
	}
	return ""
}

// randomConfigs draws configurations that fit a schema, from so few values that names repeat.
type randomConfigs struct{ *rand.Rand }

// block draws a block, or edits a few values of an earlier one.
func (r randomConfigs) block(declared map[string]*schema.Schema, earlier map[string]any) map[string]any {
	config := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		s := declared[name]
		inner, isBlock := s.Elem.(*schema.Resource)
		switch {
		case !s.Required && !s.Optional:
		case earlier != nil && r.IntN(25) > 0 && isBlock:
			items := []any{}
			for _, item := range payload.List(earlier[name]) {
				items = append(items, r.block(inner.Schema, payload.Object(item)))
			}
			config[name] = items
		case earlier != nil && r.IntN(25) > 0:
			config[name] = earlier[name]
		default:
			config[name] = r.value(s, s.Required || r.IntN(len(declared)/4+2) == 0 || name == "name" || name == "spec" || name == "container")
		}
	}
	return config
}

func (r randomConfigs) value(s *schema.Schema, isSet bool) any {
	if inner, isBlock := s.Elem.(*schema.Resource); isBlock {
		items := []any{}
		for isSet && (len(items) == 0 || (s.MaxItems == 0 && len(items) < 3 && r.IntN(2) == 0)) {
			items = append(items, r.block(inner.Schema, nil))
		}
		return items
	}
	if !isSet {
		return nil
	}
	element, _ := s.Elem.(*schema.Schema)
	switch s.Type {
	case schema.TypeBool:
		return r.IntN(2) == 0
	case schema.TypeInt:
		return json.Number(fmt.Sprint(r.IntN(3)))
	case schema.TypeMap:
		return map[string]any{"storage": fmt.Sprint(1 + r.IntN(2)), "cpu": []any{nil, "1"}[r.IntN(2)]}
	case schema.TypeList, schema.TypeSet:
		return []any{r.value(element, true), r.value(element, true)}
	}
	return fmt.Sprint(1 + r.IntN(3))
}

// withUnknowns makes one value in so many unknown, also among those that are null.
func (r randomConfigs) withUnknowns(tree any, oneIn int) any {
	switch tree := tree.(type) {
	case map[string]any:
		entries := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			entries[key] = r.withUnknowns(tree[key], oneIn)
		}
		return entries
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = r.withUnknowns(item, oneIn)
		}
		return items
	}
	if r.IntN(oneIn) == 0 {
		return unknown
	}
	return tree
}
