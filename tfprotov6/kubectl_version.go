package tfprotov6

import (
	"context"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
)

// This file has kubectl_server_version, which is both a data source and a resource.

func kubectlVersionResults() []*declared {
	return []*declared{
		orComputed(optional("id", tftypes.String, "The SHA-256 of `git_version`.")),
		computed("version", tftypes.String, "The release up to its first `-`, such as `v1.34.3`."),
		computed("major", tftypes.String, "The major version."),
		computed("minor", tftypes.String, "The minor version."),
		computed("patch", tftypes.String, "The patch version."),
		computed("git_version", tftypes.String, "The release's tag, such as `v1.34.3-eks-1`."),
		computed("git_commit", tftypes.String, "The commit that the server was built from."),
		computed("build_date", tftypes.String, "When the server was built."),
		computed("platform", tftypes.String, "Its operating system and architecture."),
	}
}

// readKubectlVersion cuts the numbers from the tag, since some vendors report a minor version such as "34+".
func readKubectlVersion(ctx context.Context, c *session.Cluster) (map[string]any, error) {
	info, err := c.Version(ctx)
	version, _, _ := strings.Cut(info.GitVersion, "-")
	major, rest, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	minor, patch, _ := strings.Cut(rest, ".")
	return map[string]any{
		"id": kubectl.Digest(info.GitVersion), "version": version, "major": major, "minor": minor, "patch": patch,
		"git_version": info.GitVersion, "git_commit": info.GitCommit, "build_date": info.BuildDate, "platform": info.Platform,
	}, object.Explain(err, cluster.Ref{Kind: "The server's version"}, "read")
}

type kubectlVersionSource struct{ *server }

var kubectlVersionSourceSchema = &proto.Schema{Block: body("Reads the API server's release.", kubectlVersionResults())}

func (kubectlVersionSource) schema() *proto.Schema { return kubectlVersionSourceSchema }

func (kubectlVersionSource) validate(attributes) error { return nil }

func (d kubectlVersionSource) read(ctx context.Context, _ attributes) (map[string]any, error) {
	c, err := d.session().Provider()
	if err != nil {
		return nil, err
	}
	return readKubectlVersion(ctx, c)
}

type kubectlVersionResource struct{ *server }

var kubectlVersionResourceSchema = &proto.Schema{Block: body("Reads the API server's release during the apply, for a cluster that the same apply makes.",
	append(kubectlVersionResults(), optional("triggers", stringMap, "Any values. A change replaces the resource.")))}

func (kubectlVersionResource) schema() *proto.Schema { return kubectlVersionResourceSchema }

func (kubectlVersionResource) validate(context.Context, attributes) error { return nil }

func (r kubectlVersionResource) read(ctx context.Context, stored instance) (instance, error) {
	var results map[string]any
	_, err := r.refreshIfReachable(ctx, stored.values, func(c *session.Cluster) (err error) {
		results, err = readKubectlVersion(ctx, c)
		return err
	})
	return instance{values: stored.values.with(results)}, err
}

func (kubectlVersionResource) plan(_ context.Context, prior instance, config attributes) (plannedChange, error) {
	if prior.values != nil && prior.values.same(keepSameMeaning(prior.values, config), "triggers") {
		return plannedChange{values: prior.values}, nil
	}
	planned := plannedChange{values: config}
	for _, result := range kubectlVersionResults() {
		planned.values = planned.values.withUnknown(result.Name)
	}
	if prior.values != nil {
		planned.replace = "triggers"
	}
	return planned, nil
}

func (r kubectlVersionResource) apply(ctx context.Context, _ instance, planned, _ attributes) (*instance, error) {
	results, err := kubectlVersionSource(r).read(ctx, planned)
	return closed(instance{values: planned.with(results)}, err)
}

func (kubectlVersionResource) destroy(context.Context, instance) error { return nil }
