package credentials

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// cleanUpLimit bounds the delete of a request, which also follows a timeout or an interrupt.
const cleanUpLimit = 10 * time.Second

var signingRequests = cluster.Resource{APIVersion: "certificates.k8s.io/v1", Kind: "CertificateSigningRequest", Plural: "certificatesigningrequests"}

// Signed is the outcome of a CertificateSigningRequest.
type Signed struct {
	// Certificate is PEM.
	Certificate string
	// Request is the object as it was last seen.
	Request map[string]any
}

// Certificate creates a CertificateSigningRequest, approves it if asked to, and waits as long as ctx lasts for its signer.
// Whatever the outcome, it then deletes the request. The manifest needs only metadata and spec, whose request is base64.
func Certificate(ctx context.Context, c *session.Cluster, words object.Vocabulary, manifest map[string]any, approve bool) (Signed, error) {
	handle := c.Handle(signingRequests, cluster.RefOf(manifest))
	if c.Protected.Has(handle.Ref.GroupKind()) {
		return Signed{}, problem.New("The object is protected", "%s would be deleted once it is signed, and the provider's protected_kinds "+
			"has its kind. Take the kind off that list.", handle.Ref)
	}
	request, err := createRequest(ctx, handle, words, object.WithName(manifest, handle.Ref))
	if err != nil {
		return Signed{}, err
	}
	handle.Ref.Name = payload.Meta(request, "name")
	defer deleteRequest(ctx, c, object.Record{Ref: handle.Ref, UID: payload.Meta(request, "uid")})
	if approve {
		request, err = approveRequest(ctx, handle, request)
		if err != nil {
			return Signed{}, object.Explain(err, handle.Ref, "approved")
		}
	}
	return waitForCertificate(ctx, handle, request)
}

// createRequest creates the CertificateSigningRequest. It fails if another request already has the name.
func createRequest(ctx context.Context, handle cluster.Handle, words object.Vocabulary, body map[string]any) (map[string]any, error) {
	created, err := handle.PostNew(ctx, body, writeOptions)
	if !apierror.Is(err, apierror.AlreadyExists) {
		return created, words.Explain(err, handle.Ref, "created")
	}
	// If the existing object has our request, an earlier attempt created it and the response was lost.
	if errors.Is(err, cluster.ErrUncertain) {
		if live, _ := handle.Get(ctx); payload.Text(live, "spec", "request") == payload.Text(body, "spec", "request") {
			return live, nil
		}
	}
	return nil, problem.New("The object already exists", "%s already exists. Choose another name or, if a run that was killed left it, "+
		"delete it with `kubectl delete csr %s`.", handle.Ref, handle.Ref.Name).Because(err)
}

// approveRequest adds the Approved condition. It changes nothing if the request is already approved, denied or failed.
func approveRequest(ctx context.Context, handle cluster.Handle, request map[string]any) (map[string]any, error) {
	approval := map[string]any{"type": "Approved", "status": "True", "reason": "TerraformAutoApprove", "message": "Approved by Terraform, as auto_approve asks."}
	uid := payload.Meta(request, "uid")
	for backoff := (cluster.Backoff{}); findTrueCondition(request, "Approved", "Denied", "Failed") == nil; {
		conditions := append(slices.Clone(payload.List(request, "status", "conditions")), approval)
		approved, err := handle.PutTo(ctx, "approval", payload.With(request, conditions, "status", "conditions"), writeOptions)
		if !apierror.Is(err, apierror.Stale) || !backoff.Wait(ctx, cluster.Patience) {
			return approved, err
		}
		request, err = handle.Get(ctx)
		if err != nil {
			return nil, err
		}
		if payload.Meta(request, "uid") != uid {
			return nil, requestDeletedError(handle.Ref)
		}
	}
	return request, nil
}

// waitForCertificate follows the request until it is signed, denied or deleted, or until ctx ends.
func waitForCertificate(ctx context.Context, handle cluster.Handle, request map[string]any) (Signed, error) {
	signed, uid := Signed{Request: request}, payload.Meta(request, "uid")
	err := handle.Follow(ctx, request, func(live map[string]any) (done bool, err error) {
		if payload.Meta(live, "uid") != uid {
			return false, requestDeletedError(handle.Ref)
		}
		signed.Request = live
		signed.Certificate, err = certificateIn(live)
		return signed.Certificate != "", err
	})
	if err != nil && ctx.Err() != nil {
		return Signed{}, problem.New("No certificate was issued", "%s has no certificate, and %v. %s", handle.Ref, context.Cause(ctx), explainPending(signed.Request))
	}
	return signed, object.Explain(err, handle.Ref, "read")
}

// certificateIn returns the signed certificate. It returns "" while the request is pending, and an error if the request
// is denied or has failed.
func certificateIn(request map[string]any) (string, error) {
	if refused := findTrueCondition(request, "Denied", "Failed"); refused != nil {
		why := strings.Trim(payload.Text(refused, "reason")+": "+payload.Text(refused, "message"), ":. ")
		return "", problem.New("No certificate was issued", "%s has the condition %s (%s). Check spec's request and usages against what the signer %s accepts.",
			cluster.RefOf(request), refused["type"], why, payload.Text(request, "spec", "signerName"))
	}
	certificate, err := base64.StdEncoding.DecodeString(payload.Text(request, "status", "certificate"))
	return string(certificate), err
}

// explainPending says whether a pending request lacks approval or a signature, and what to do about that.
func explainPending(request map[string]any) string {
	if findTrueCondition(request, "Approved") == nil {
		return "Nobody approved it. Set auto_approve = true, or run `kubectl certificate approve " + payload.Meta(request, "name") + "` during the next run."
	}
	return "It was approved, but not signed. Check that the cluster runs a signer for spec's signer_name, " + payload.Text(request, "spec", "signerName") + "."
}

func requestDeletedError(ref cluster.Ref) error {
	return problem.New("No certificate was issued", "%s was deleted before it was signed. Run again, and check that no other run uses that name.", ref)
}

// findTrueCondition returns the request's first condition that is True and has one of the types, or nil.
func findTrueCondition(request map[string]any, types ...string) map[string]any {
	for _, c := range payload.List(request, "status", "conditions") {
		if slices.Contains(types, payload.Text(c, "type")) && payload.Text(c, "status") == "True" {
			return payload.Object(c)
		}
	}
	return nil
}

// deleteRequest deletes the CertificateSigningRequest. A failure is only a warning, because an issued certificate is
// valid regardless.
func deleteRequest(ctx context.Context, c *session.Cluster, record object.Record) {
	ctx, cancel := object.WithTimeout(context.WithoutCancel(ctx), "delete", cleanUpLimit)
	defer cancel()
	request := change.ForObject(record.Ref.Kind, object.Spec{}, &object.Prior{Record: record})
	// Allow the delete without further checks. We created the request a moment ago, and it owns nothing.
	note := change.PlanNote{Destroy: true, AllowDataLoss: []string{record.Ref.Key()}}
	if err := run.Delete(ctx, c, request.Deleting(note)); err != nil {
		problem.Warn(ctx, problem.New("The request was left in the cluster", "%v\n\nIts name is taken until you delete it, or Kubernetes does after an hour or more.", err))
	}
}
