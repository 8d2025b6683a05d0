package tfprotov6

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var providerSchema = &proto.Schema{Block: body("Manages any Kubernetes object.", providerArguments(),
	blocks("exec", execDescription, execArguments()),
	blocks("experiments", "Accepted for compatibility. It has no effect.", []*declared{
		optional("manifest_resource", tftypes.Bool, "Has no effect."),
	}),
)}

func providerArguments() []*declared {
	const ignored = "Regular expressions for the keys of %s that typed resources leave to others. `kubernetes_manifest` leaves alone all that it does not set."
	arguments := []*declared{
		optional("ignore_annotations", stringList, fmt.Sprintf(ignored, "annotations")),
		optional("ignore_labels", stringList, fmt.Sprintf(ignored, "labels")),
		protectedKindsArgument(), movedToClustersArgument(),
		objectShapeArgument(),
	}
	for _, s := range settings {
		arguments = append(arguments, s.asArgument())
	}
	return arguments
}

func protectedKindsArgument() *declared {
	return optional("protected_kinds", stringList, "Kinds that no resource may delete, each as `Kind` or `Kind.group`, such as `PersistentVolumeClaim` or "+
		"`StatefulSet.apps`. A plan that would delete such an object, itself or along with another, is an error.")
}

func movedToClustersArgument() *declared {
	return optional("moved_to_clusters", stringList, "Clusters to which the state's objects have been moved, each by the id that the error about another cluster gives. "+
		"Objects of the same names there are taken over. Remove it after one apply.")
}

// kubernetesBlock is the provider block of the Kubernetes provider.
type kubernetesBlock struct{ sessions *session.Holder }

func (kubernetesBlock) schema() *proto.Schema { return providerSchema }

func (kubernetesBlock) validate(config attributes) error {
	if plugins, _ := config.get("exec").([]any); len(plugins) > 1 {
		return problem.New("Invalid connection settings", "There are %d exec blocks. Keep one.", len(plugins)).At("exec[1]")
	}
	_, err := sessionSettings(config)
	return err
}

func (b kubernetesBlock) configure(config attributes) error {
	settings, err := sessionSettings(config)
	if err != nil {
		return err
	}
	return configureConnection(b.sessions.Begin(settings), config)
}

// configureConnection leaves the connection unknown if any of its settings is.
func configureConnection(run *session.Session, config attributes) error {
	stated, err := statedSettings(config)
	if err != nil {
		return err
	}
	return connectAsStated(run, stated, config)
}

// connectAsStated is configureConnection for settings that the caller has gathered. Only the exec block comes from config.
func connectAsStated(run *session.Session, stated map[string]any, config attributes) error {
	if !payload.Known(stated) || !config.known("exec") {
		return nil
	}
	var connection cluster.Settings
	if err := errors.Join(bindTree(stated, &connection), config.bindBlock("exec", &connection.Exec)); err != nil {
		return err
	}
	run.Configure(connection, len(stated) == 0 && connection.Exec == nil)
	return nil
}

// statedSettings returns the settings that the block or, failing that, the environment gives.
func statedSettings(config attributes) (map[string]any, error) {
	stated := map[string]any{}
	for _, s := range settings {
		value := config.get(s.name)
		if value == nil && s.mayComeFromEnvironment(config) {
			var err error
			value, err = s.fromEnvironment()
			if err != nil {
				return nil, err
			}
		}
		if value != nil {
			stated[s.name] = value
		}
	}
	return stated, nil
}

func (s setting) fromEnvironment() (any, error) {
	for _, variable := range strings.Fields(s.variables) {
		switch text := os.Getenv(variable); {
		case text == "":
		case s.t.Is(tftypes.Bool):
			flag, err := strconv.ParseBool(text)
			if err != nil {
				return nil, problem.New("Invalid connection settings", "%s is %q. Set it to true or false.", variable, text)
			}
			return flag, nil
		case s.t.Is(stringList):
			var paths []any
			for _, path := range filepath.SplitList(text) {
				paths = append(paths, path)
			}
			return paths, nil
		default:
			return text, nil
		}
	}
	return nil, nil
}

func sessionSettings(config attributes) (session.Settings, error) {
	labels, labelsErr := patterns(config, "ignore_labels")
	annotations, annotationsErr := patterns(config, "ignore_annotations")
	protected, protectedErr := parseEach(config, "protected_kinds", "Invalid kind", kinds.ParseSelector)
	movedTo, _ := parseEach(config, "moved_to_clusters", "", func(id string) (cluster.Identity, error) { return cluster.Identity(id), nil })
	shape, shapeErr := objectShape(config)
	return session.Settings{
		IgnoredLabels: labels, IgnoredAnnotations: annotations, Protected: protected, MovedToClusters: movedTo,
		Shape: shape, ShapeUnknown: !config.known("object_shape"),
	}, errors.Join(labelsErr, annotationsErr, protectedErr, shapeErr)
}

func patterns(config attributes, name string) ([]*regexp.Regexp, error) {
	return parseEach(config, name, "Invalid regular expression", regexp.Compile)
}

// parseEach parses the known items of a list of strings, and points at each one that fails.
func parseEach[T any](values attributes, name, summary string, parse func(string) (T, error)) ([]T, error) {
	items, _ := values.get(name).([]any)
	var (
		parsed []T
		faults []error
	)
	for i, item := range items {
		text, ok := item.(string)
		if !ok {
			continue
		}
		value, err := parse(text)
		if at := fmt.Sprintf("%s[%d]", name, i); err != nil {
			faults = append(faults, problem.New(summary, "%s: %w.", at, err).At(at))
			continue
		}
		parsed = append(parsed, value)
	}
	return parsed, errors.Join(faults...)
}
