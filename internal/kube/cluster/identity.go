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

// Identity tells one cluster from another, whatever its host and its CA. It is stored, and is "" if the cluster gave no sign.
//
// It has two parts, with a dash between them. The first comes from the uid of the Namespace kube-system, and is empty for a user who
// may not read that. The second comes from the uid of the FlowSchema that the request fell under. The server sends that to
// any user, even with a refusal, but users in different groups may get different ones.
type Identity string

// Match is what two identities say of their clusters.
type Match int

// The matches.
const (
	// SameCluster also stands for an identity that is empty.
	SameCluster Match = iota
	// MaybeOtherCluster is for identities that two users got, of whom only one may read kube-system.
	MaybeOtherCluster
	OtherCluster
)

// Compare says whether two identities are of one cluster.
func (a Identity) Compare(b Identity) Match {
	namespaceA, flowA, _ := strings.Cut(string(a), "-")
	namespaceB, flowB, _ := strings.Cut(string(b), "-")
	switch {
	case namespaceA != "" && namespaceB != "":
		return matchIf(namespaceA == namespaceB)
	case flowA == "", flowB == "", flowA == flowB:
		return SameCluster
	case namespaceA != namespaceB:
		return MaybeOtherCluster
	}
	return OtherCluster
}

// IsSurely reports whether two identities have a part in common.
func (a Identity) IsSurely(b Identity) bool {
	namespaceA, flowA, _ := strings.Cut(string(a), "-")
	namespaceB, flowB, _ := strings.Cut(string(b), "-")
	return (namespaceA != "" && namespaceA == namespaceB) || (flowA != "" && flowA == flowB)
}

func matchIf(isSame bool) Match {
	if isSame {
		return SameCluster
	}
	return OtherCluster
}

const flowSchemaHeader = "X-Kubernetes-Pf-Flowschema-Uid"

// Identity asks the cluster which it is, once.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	return c.identity.get(ctx, "", time.Time{}, func() (Identity, error) { return c.fetchIdentity(ctx) })
}

// PrefetchIdentity begins the request for a call of Identity that will follow.
func (c *Client) PrefetchIdentity(ctx context.Context) {
	c.identity.prefetch(ctx, "", func() (Identity, error) { return c.fetchIdentity(ctx) })
}

func (c *Client) fetchIdentity(ctx context.Context) (Identity, error) {
	var flowSchema string
	namespace, err := c.object(ctx, request{
		method: http.MethodGet, path: "/api/v1/namespaces/kube-system", metadataOnly: true,
		readHeader: func(header http.Header) { flowSchema = header.Get(flowSchemaHeader) },
	})
	if code := apierror.Code(err); err != nil && code != http.StatusForbidden && code != http.StatusNotFound {
		return "", err
	}
	return Identity(strings.TrimSuffix(shortened(payload.Meta(namespace, "uid"))+"-"+shortened(flowSchema), "-")), nil
}

// shortened keeps the state small, which has an identity for each object.
func shortened(uid string) string {
	if uid == "" {
		return ""
	}
	digest := sha256.Sum256([]byte(uid))
	return fmt.Sprintf("%x", digest[:5])
}
