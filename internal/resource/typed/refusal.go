package typed

import (
	"errors"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// inArguments rewrites a refusal so that it names fields as the configuration does.
func inArguments(err error, fields attr.Fields) error {
	refused, ok := errors.AsType[*problem.Problem](err)
	if !ok || len(problem.List(err)) > 1 {
		return err
	}
	reworded := *refused
	reworded.Summary = strings.Replace(refused.Summary, "The manifest", "The configuration", 1)
	for _, cause := range apierror.Of(err).Causes {
		path, _ := morph.ParsePath(cause.Field)
		if argument := fields.Argument(path); argument != nil {
			reworded.Detail = strings.ReplaceAll(reworded.Detail, "  "+path.String()+": ", "  "+argument.String()+": ")
			if reworded.Attribute == "" {
				reworded.Attribute = argument.String()
			}
		}
	}
	return &reworded
}
