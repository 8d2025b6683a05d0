package typed

import (
	"cmp"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// timeouts are the operations that a resource's timeouts block has, with their defaults.
type timeouts map[string]time.Duration

// sameTimeouts gives create, update and delete the same timeout.
func sameTimeouts(limit time.Duration) timeouts {
	return timeouts{schema.TimeoutCreate: limit, schema.TimeoutUpdate: limit, schema.TimeoutDelete: limit}
}

func (t timeouts) sdkTimeouts() *schema.ResourceTimeout {
	if t == nil {
		return nil
	}
	of := func(action string) *time.Duration {
		if limit, ok := t[action]; ok {
			return &limit
		}
		return nil
	}
	return &schema.ResourceTimeout{
		Create: of(schema.TimeoutCreate), Read: of(schema.TimeoutRead), Update: of(schema.TimeoutUpdate), Delete: of(schema.TimeoutDelete),
	}
}

// of returns the limit of an action, given the plan or, for a read or a delete, the state.
func (t timeouts) of(action string, arguments map[string]any) time.Duration {
	// Ignore the error, because validateConfig has rejected a value that is not a duration.
	configured, _ := time.ParseDuration(payload.Text(arguments, "timeouts", action))
	return cmp.Or(configured, t[action], object.DefaultTimeout)
}

func (t timeouts) validateConfig(config map[string]any) error {
	for action := range t {
		if text := payload.Text(config, "timeouts", action); text != "" && attr.Duration(text) != "" {
			return problem.New("Invalid value", "timeouts.%s is %q, which %s.", action, text, attr.Duration(text)).At("timeouts." + action)
		}
	}
	return nil
}
