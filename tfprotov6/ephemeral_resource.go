package tfprotov6

import (
	"cmp"
	"context"
	"errors"
	"time"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// ephemeralSource is the ephemeral kubernetes_resource.
type ephemeralSource struct{ objectSource }

var ephemeralSourceSchema = &proto.Schema{Block: body("Reads one object of any kind, a Secret above all, with nothing hidden and nothing stored.",
	append(kindArguments(),
		computed("object", dynamic, "The object, with its status, or null if it does not exist. The provider's `object_shape` decides its shape."),
		optional("sensitive_fields", stringList, "Paths to keep out of a wait's messages, as a Secret's data, containers' env values and credentials are anyway."),
		kubeConfigArgument(),
	),
	mandatory(block("metadata", "Which object to read.", []*declared{required("name", tftypes.String, "The object's name."), namespaceArgument("`default`")})),
	waitBlock(), timeoutsBlock("read"),
)}

func (ephemeralSource) schema() *proto.Schema { return ephemeralSourceSchema }

// read is called in the plan too, and by Terraform even if the block depends on a resource that is yet
// to be applied. The object is then unknown, for the apply to read. OpenTofu puts such a read off itself.
func (e ephemeralSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	ref := cluster.Ref{APIVersion: config.text("api_version"), Kind: config.text("kind")}
	if err := config.bindBlock("metadata", &ref); err != nil {
		return nil, err
	}
	ref.Namespace = cmp.Or(ref.Namespace, sourceNamespace)
	c, err := e.connect(config)
	if session.ClusterIsComing(ctx, err) && !e.session().Applying() {
		return map[string]any{"object": unknown}, nil
	}
	shape, shapeErr := e.sourceShape()
	if err := errors.Join(err, shapeErr); err != nil {
		return nil, err
	}
	var object any
	err = timed(ctx, config, "read", func(ctx context.Context) (err error) {
		look := func(ctx context.Context, awaited bool) (any, error) {
			view, err := e.observe(ctx, config, observation{ref: ref, awaited: awaited, options: morph.Options{Shape: shape, Unmasked: true}})
			return view.Object, err
		}
		if mayCome(c, ref, waits(config)) && !e.session().Applying() {
			// An apply looks like a plan from its first resource's second plan until that is applied, which is over by now.
			object, err = readAhead(ctx, ref, waits(config), look)
			if object != unknown || !e.session().Applying() {
				return err
			}
		}
		object, err = look(ctx, waits(config))
		return err
	})
	return map[string]any{"object": object}, err
}

// mayCome reports whether the changes planned so far may bring an object about. What is awaited may be a controller's answer to any of them.
func mayCome(c *session.Cluster, ref cluster.Ref, awaited bool) bool {
	if awaited {
		return c.ExpectsAny()
	}
	return c.Expects(ref.GroupKind(), ref.Name) || c.Redefines(ref.GroupKind())
}

// readAhead returns the object if it is as wanted already. Otherwise it returns an unknown, after a moment.
func readAhead(ctx context.Context, ref cluster.Ref, awaited bool, look func(ctx context.Context, awaited bool) (any, error)) (any, error) {
	const moment, briefWait = time.Second, 5 * time.Second
	object, err := look(ctx, false)
	if lacksCRD := errors.Is(err, cluster.ErrNoKind) && !ref.GroupKind().BuiltIn(); err != nil && !lacksCRD {
		return nil, err
	}
	if object != nil && awaited {
		brief, cancel := context.WithTimeout(ctx, briefWait)
		defer cancel()
		// The apply reports a wait that still fails then.
		object, _ = look(brief, true)
	}
	if object != nil {
		return object, nil
	}
	select {
	case <-time.After(moment):
	case <-ctx.Done():
	}
	return unknown, nil
}
