package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Identity tells one cluster from another, independently of host and CA. It is stored in the state, and is "" if the
// cluster revealed nothing.
//
// It has up to three parts, separated by dashes. The first is a digest of the UID of the Namespace kube-system, and is
// empty if RBAC forbids reading that Namespace. The second is a digest of the UID of the request's FlowSchema. The
// server sends that UID to every user, even with a 403, but different users may get different FlowSchemas. So if the
// first part is empty there is a third part, a digest of the user's name.
type Identity string

// Match is what two identities say of their clusters.
type Match int

// The matches.
const (
	// SameCluster is also the result when an identity is empty.
	SameCluster Match = iota
	// MaybeOtherCluster means that the identities differ, but may come from two users of one cluster, of whom at least
	// one cannot read kube-system.
	MaybeOtherCluster
	OtherCluster
)

func (a Identity) splitParts() (namespace, flowSchema, user string) {
	namespace, rest, _ := strings.Cut(string(a), "-")
	flowSchema, user, _ = strings.Cut(rest, "-")
	return namespace, flowSchema, user
}

// Compare says whether two identities are of one cluster.
func (a Identity) Compare(b Identity) Match {
	namespaceA, flowA, userA := a.splitParts()
	namespaceB, flowB, userB := b.splitParts()
	switch {
	case namespaceA != "" && namespaceA == namespaceB:
		return SameCluster
	case namespaceA != "" && namespaceB != "":
		return OtherCluster
	case flowA == "", flowB == "", flowA == flowB:
		return SameCluster
	case userA != "" && userA == userB:
		return OtherCluster
	}
	return MaybeOtherCluster
}

// IsSurely reports whether two identities have a part in common.
func (a Identity) IsSurely(b Identity) bool {
	namespaceA, flowA, _ := a.splitParts()
	namespaceB, flowB, _ := b.splitParts()
	return (namespaceA != "" && namespaceA == namespaceB) || (flowA != "" && flowA == flowB)
}

const flowSchemaHeader = "X-Kubernetes-Pf-Flowschema-Uid"

// Identity returns the cluster's identity, which is fetched once for each client.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	return c.identity.getOrFetch(ctx, "", time.Time{}, func() (Identity, error) { return c.fetchIdentity(ctx) })
}

// PrefetchIdentity begins the request for a call of Identity that will follow.
func (c *Client) PrefetchIdentity(ctx context.Context) {
	c.identity.startFetch(ctx, "", func() (Identity, error) { return c.fetchIdentity(ctx) })
}

func (c *Client) fetchIdentity(ctx context.Context) (Identity, error) {
	var flowSchema string
	namespace, err := c.requestObject(ctx, request{
		method: http.MethodGet, path: "/api/v1/namespaces/kube-system", metadataOnly: true,
		readHeader: func(header http.Header) { flowSchema = header.Get(flowSchemaHeader) },
	})
	if code := apierror.Code(err); err != nil && code != http.StatusForbidden && code != http.StatusNotFound {
		return "", err
	}
	parts := []string{shortDigest(payload.Meta(namespace, "uid")), shortDigest(flowSchema)}
	if parts[0] == "" && parts[1] != "" {
		parts = append(parts, shortDigest(c.userName(ctx)))
	}
	return Identity(strings.TrimRight(strings.Join(parts, "-"), "-")), nil
}

// userName returns the name that we are authenticated as, or "" if the server does not tell. Every authenticated user
// may create a SelfSubjectReview.
func (c *Client) userName(ctx context.Context) string {
	review, _ := c.requestObject(ctx, request{
		method: http.MethodPost, path: "/apis/authentication.k8s.io/v1/selfsubjectreviews",
		body: []byte(`{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}`),
	})
	return payload.Text(review, "status", "userInfo", "username")
}

// shortDigest returns ten hex digits of a value's hash, or "" for "". It is short because the state has an identity for
// each object.
func shortDigest(uid string) string {
	if uid == "" {
		return ""
	}
	digest := sha256.Sum256([]byte(uid))
	return fmt.Sprintf("%x", digest[:5])
}
