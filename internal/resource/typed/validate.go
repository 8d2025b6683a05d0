package typed

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/overlay"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func (k *kind) validateConfig(ctx context.Context, config map[string]any) error {
	for _, path := range k.arguments().Surplus(config, nil) {
		problem.Warn(ctx, problem.New("Only the first block counts", "%s is repeated, but a %s has room for one. Remove the others.", path, k.kind).At(path.String()))
	}
	_, unreadable := overlay.Parse(payload.Text(config, "overlay"))
	err := errors.Join(k.arguments().Validate(config), k.timeouts.validateConfig(config), unreadable)
	if err == nil && k.builtInName == "" {
		err = requireName(config, k.kind)
	}
	if err != nil || k.validate == nil {
		return err
	}
	return k.validate(ctx, config)
}

func requireName(config map[string]any, kind string) error {
	metadata := attr.In(config, "metadata")
	if metadata == nil || metadata["name"] != nil || metadata["generate_name"] != nil {
		return nil
	}
	return problem.New("Missing name", "The %s has no name. Set name or generate_name in metadata.", kind).At("metadata[0]")
}
