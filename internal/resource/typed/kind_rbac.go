package typed

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	rbacGroup   = "rbac.authorization.k8s.io"
	rbacVersion = rbacGroup + "/v1"

	ruleDoc          = "Grants verbs on resources."
	apiGroupsDoc     = "The resources' API groups. The core group is the empty string."
	resourcesDoc     = "The resources, by their plural names."
	resourceNamesDoc = "Limits the rule to objects of these names."
	verbsDoc         = "What may be done, such as get, list or patch."
)

var role = &kind{
	types: withV1Alias("role"), apiVersion: rbacVersion, kind: "Role", names: attr.PathSegment,
	doc: "A Role: RBAC permissions within one namespace.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Blocks("rule", ruleDoc,
			attr.Set("api_groups", attr.String, apiGroupsDoc).Required(),
			attr.Set("resources", attr.String, resourcesDoc).Required(),
			attr.Set("resource_names", attr.String, resourceNamesDoc),
			attr.Set("verbs", attr.String, verbsDoc).Required(),
		).Key("rules").Required()}
	},
}

var clusterRole = &kind{
	types: withV1Alias("cluster_role"), apiVersion: rbacVersion, kind: "ClusterRole", names: attr.PathSegment,
	doc: "A ClusterRole: RBAC permissions that can be granted in any namespace, or in all.",
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Block("aggregation_rule", "Has Kubernetes fill in the rules from other ClusterRoles.",
				attr.Blocks("cluster_role_selectors", "Selects ClusterRoles by their labels.", selectorFields()...)),
			attr.Blocks("rule", ruleDoc,
				attr.List("api_groups", attr.String, apiGroupsDoc),
				attr.List("resources", attr.String, resourcesDoc),
				attr.List("resource_names", attr.String, resourceNamesDoc),
				attr.List("non_resource_urls", attr.String, "Paths such as /healthz, in place of resources.").Key("nonResourceURLs"),
				attr.List("verbs", attr.String, verbsDoc).Required(),
			).Key("rules").Computed().Follows(stopsAggregating),
		}
	},
}

// stopsAggregating reports whether aggregation_rule is being removed. The aggregated rules must then be planned again,
// or they would remain for ever.
func stopsAggregating(role attr.Scope) bool {
	rule := role.After["aggregation_rule"]
	return role.Changed("aggregation_rule") && (rule == unknown || payload.Equal(rule, []any{}))
}

var roleBinding = &kind{
	types: withV1Alias("role_binding"), apiVersion: rbacVersion, kind: "RoleBinding", names: attr.PathSegment, fields: bindingFields,
	doc: "A RoleBinding: grants a Role or a ClusterRole within one namespace.",
}

var clusterRoleBinding = &kind{
	types: withV1Alias("cluster_role_binding"), apiVersion: rbacVersion, kind: "ClusterRoleBinding", names: attr.PathSegment, fields: bindingFields,
	doc: "A ClusterRoleBinding: grants a ClusterRole in the whole cluster.",
}

func bindingFields() attr.Fields {
	isAccount := func(subject map[string]any) bool { return subject["kind"] == "ServiceAccount" }
	return attr.Fields{
		attr.Block("role_ref", "The role to grant.",
			attr.Value("api_group", attr.String, "Always "+rbacGroup+".").Check(attr.OneOf(rbacGroup)).Required(),
			attr.Value("kind", attr.String, "Role or ClusterRole.").Check(attr.OneOf("Role", "ClusterRole")).Required(),
			attr.Value("name", attr.String, "The role's name.").Required(),
		).Required().Replaces().DynamicReplacesIfSet(),
		attr.Blocks("subject", "Who gets the role.",
			attr.Value("kind", attr.String, "User, Group or ServiceAccount.").Required(),
			attr.Value("name", attr.String, "The subject's name.").Required(),
			attr.Value("namespace", attr.String, "The namespace of a ServiceAccount.").Default(defaultNamespace).OnlyIf(isAccount),
			attr.Value("api_group", attr.String, "The API group of a User or Group.").Assigned(),
		).Key("subjects").By("kind", "name").By("kind").Required(),
	}
}
