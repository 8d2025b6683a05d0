package helmrelease

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Driver is the kind of object that holds a release's records.
type Driver struct{ resource cluster.Resource }

var (
	secrets    = cluster.Resource{APIVersion: "v1", Kind: "Secret", Plural: "secrets", Namespaced: true}
	configMaps = cluster.Resource{APIVersion: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true}
)

// ParseDriver reads the provider's helm_driver.
func ParseDriver(name string) (Driver, error) {
	switch strings.ToLower(name) {
	case "", "secret", "secrets":
		return Driver{secrets}, nil
	case "configmap", "configmaps":
		return Driver{configMaps}, nil
	}
	return Driver{}, problem.New("This driver is not supported", `helm_driver is %q, and this provider keeps a release's records in the cluster. `+
		`Use "secret" or "configmap".`, name).At("helm_driver")
}

// Our annotations on the object that holds a record. Helm copies neither to the next revision.
const (
	noteAnnotation  = "kubemorph/revision"
	ownerAnnotation = "kubemorph/owner"
)

// store reads and writes the records of one release.
type store struct {
	Driver
	cluster *session.Cluster
	id      object.Release
}

// stored is a record with the object that holds it.
type stored struct {
	*record
	holder map[string]any
}

func (s store) handle(revision int) cluster.Handle {
	name := fmt.Sprintf("sh.helm.release.v1.%s.v%d", s.id.Name, revision)
	return s.cluster.Handle(s.resource, cluster.Ref{APIVersion: s.resource.APIVersion, Kind: s.resource.Kind, Namespace: s.id.Namespace, Name: name})
}

func (s store) list(ctx context.Context) (history, error) {
	selection := cluster.Selection{Namespace: s.id.Namespace, Labels: "owner=helm,name=" + s.id.Name, MetadataOnly: true}
	holders, err := s.cluster.List(ctx, s.resource, selection)
	if err != nil {
		ref := s.handle(0).Ref
		ref.Name = "sh.helm.release.v1." + s.id.Name + ".*"
		return nil, object.Explain(err, ref, "listed for the release's history")
	}
	all := make(history, len(holders))
	for i, holder := range holders {
		all[i] = entryOf(holder)
	}
	// Only a record has a revision.
	all = slices.DeleteFunc(all, func(e entry) bool { return e.revision == 0 })
	slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(a.revision, b.revision) })
	return all, nil
}

func entryOf(holder map[string]any) entry {
	e := entry{
		status: Status(payload.Text(holder, "metadata", "labels", "status")), uid: payload.Meta(holder, "uid"),
		owner: payload.Text(holder, "metadata", "annotations", ownerAnnotation),
	}
	e.revision, _ = strconv.Atoi(payload.Text(holder, "metadata", "labels", "version"))
	e.created, _ = time.Parse(time.RFC3339, payload.Meta(holder, "creationTimestamp"))
	if json.Unmarshal([]byte(payload.Text(holder, "metadata", "annotations", noteAnnotation)), &e.note) != nil {
		e.note = nil
	}
	return e
}

func (s store) get(ctx context.Context, revision int) (stored, error) {
	handle := s.handle(revision)
	holder, err := handle.Get(ctx)
	switch {
	case err != nil:
		return stored{}, object.Explain(err, handle.Ref, "read")
	case holder == nil:
		return stored{}, changedMeanwhile(s.id)
	}
	text := []byte(payload.Text(holder, "data", "release"))
	if s.resource == secrets {
		text, err = base64.StdEncoding.AppendDecode(nil, text)
	}
	decoded, decodeErr := decodeRecord(text)
	if err != nil || decodeErr != nil {
		// A decoder's complaint may quote a value.
		return stored{}, problem.New("A release's record is damaged", "%s is not a record that Helm has written. Restore it from a backup, or delete it.", handle.Ref)
	}
	return stored{decoded, payload.Without(holder, "data")}, nil
}

// create writes a new record. The owner may be "".
func (s store) create(ctx context.Context, r *record, note recordNote, owner string) (stored, error) {
	handle := s.handle(r.Revision)
	// Paths and strings always marshal.
	noted, _ := json.Marshal(note)
	holder := payload.With(object.WithName(nil, handle.Ref), string(noted), "metadata", "annotations", noteAnnotation)
	if owner != "" {
		holder = payload.With(holder, owner, "metadata", "annotations", ownerAnnotation)
	}
	if s.resource == secrets {
		holder = payload.With(holder, "helm.sh/release.v1", "type")
	}
	written, err := s.write(ctx, stored{r, holder}, handle.PostNew)
	if apierror.Is(err, apierror.AlreadyExists) {
		return stored{}, changedMeanwhile(s.id)
	}
	return written, object.Explain(err, handle.Ref, "created")
}

// update writes a record whose status or annotations have changed.
func (s store) update(ctx context.Context, changed stored) (stored, error) {
	handle := s.handle(changed.Revision)
	// A controller may have annotated the object since it was read.
	changed.holder = payload.Without(changed.holder, "metadata", "resourceVersion")
	written, err := s.write(ctx, changed, handle.Put)
	return written, object.Explain(err, handle.Ref, "updated")
}

func (s store) write(ctx context.Context, r stored, send func(context.Context, map[string]any, cluster.Write) (map[string]any, error)) (stored, error) {
	text, err := r.encode()
	if err != nil {
		return r, err
	}
	if s.resource == secrets {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	body := payload.With(r.holder, text, "data", "release")
	for key, value := range map[string]string{
		"owner": "helm", "name": r.Name, "status": string(r.Info.Status),
		"version": strconv.Itoa(r.Revision), "modifiedAt": strconv.FormatInt(time.Now().Unix(), 10),
	} {
		body = payload.With(body, value, "metadata", "labels", key)
	}
	// The server's warnings might quote the record, which has every value.
	quiet, _ := problem.Collect(ctx)
	answer, err := send(quiet, body, cluster.Write{Manager: ownership.HelmManager})
	if err == nil {
		r.holder = payload.Without(answer, "data")
	}
	return r, err
}

func (s store) delete(ctx context.Context, e entry) error {
	return run.DeleteRecord(ctx, s.handle(e.revision), e.uid)
}

func changedMeanwhile(id object.Release) error {
	return problem.New("The release has changed since it was read", "Another program has changed the release %s/%s. Nothing was done to it here. "+
		"Plan again, with refreshing on.", id.Namespace, id.Name)
}
