package typed

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func allNamespaces() *schema.Resource {
	return &schema.Resource{
		Description: "Lists the names of all namespaces.",
		SchemaFunc: lazySchema(func() attr.Fields {
			return attr.Fields{attr.List("namespaces", attr.String, "The names, sorted.").ReadOnly()}
		}),
		ReadWithoutTimeout: dataSourceHandler(func(ctx context.Context, r request) error {
			_, names, err := listCoreObjects(ctx, r, "Namespace", nil)
			if err != nil {
				return err
			}
			return store(r.d, map[string]any{"namespaces": names})
		}),
	}
}

func nodes() *schema.Resource {
	return &schema.Resource{
		Description: "Lists the cluster's nodes.",
		SchemaFunc: lazySchema(func() attr.Fields {
			return attr.Fields{nodesField(), attr.Block("metadata", "Narrows the list.",
				labelsField("labels", "The labels that a node must have.").Required())}
		}),
		ReadWithoutTimeout: dataSourceHandler(func(ctx context.Context, r request) error {
			objects, _, err := listCoreObjects(ctx, r, "Node", payload.Object(attr.In(r.config, "metadata"), "labels"))
			if err != nil {
				return err
			}
			return store(r.d, attr.Fields{nodesField()}.Show(map[string]any{"nodes": objects}, nil, attr.Authors{}))
		}),
	}
}

// listCoreObjects returns the core objects that have the labels, and makes a digest of their names the id.
func listCoreObjects(ctx context.Context, r request, kind string, wanted map[string]any) (objects []any, names []string, err error) {
	ref, selector := cluster.Ref{APIVersion: "v1", Kind: kind}, labels.Set{}
	for key := range wanted {
		selector[key] = payload.Text(wanted, key)
	}
	handle, err := object.OpenWhenServed(ctx, r.client, ref)
	if err != nil {
		return nil, nil, err
	}
	found, err := r.client.List(ctx, handle.Resource, cluster.Selection{Labels: selector.String()})
	for _, object := range found {
		objects = append(objects, object)
		names = append(names, payload.Meta(object, "name"))
	}
	r.d.SetId(fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(names, "")))))
	return objects, names, object.Explain(err, ref, "listed")
}

func nodesField() attr.Field {
	return attr.Blocks("nodes", "The nodes, sorted by name.",
		attr.Block("metadata", "", append(commonMetadata(), readOnlyStrings("name")...)...),
		attr.Block("spec", "",
			attr.Value("pod_cidr", attr.String, "").Key("podCIDR"),
			attr.List("pod_cidrs", attr.String, "").Key("podCIDRs"),
			attr.Value("provider_id", attr.String, "").Key("providerID"),
			attr.Value("unschedulable", attr.Bool, ""),
			attr.Blocks("taints", "", readOnlyStrings("effect", "key", "value")...)),
		attr.Block("status", "",
			attr.Blocks("addresses", "", readOnlyStrings("address", "type")...),
			attr.Map("allocatable", attr.Quantity, ""),
			attr.Map("capacity", attr.Quantity, ""),
			attr.Blocks("conditions", "", readOnlyStrings("last_heartbeat_time", "last_transition_time", "message", "reason", "status", "type")...),
			attr.Block("node_info", "", append(
				readOnlyStrings("architecture", "container_runtime_version", "kernel_version", "kube_proxy_version",
					"kubelet_version", "operating_system", "os_image"),
				attr.Value("boot_id", attr.String, "").Key("bootID"),
				attr.Value("machine_id", attr.String, "").Key("machineID"),
				attr.Value("system_uuid", attr.String, "").Key("systemUUID"))...)),
	).ReadOnly()
}

// readOnlyStrings declares strings inside a read-only block, where the protocol carries no descriptions.
func readOnlyStrings(names ...string) attr.Fields {
	fields := make(attr.Fields, len(names))
	for i, name := range names {
		fields[i] = attr.Value(name, attr.String, "")
	}
	return fields
}
