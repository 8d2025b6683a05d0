package kinds

import "strings"

// IsClustersKey reports whether a label's or annotation's key is Kubernetes' own, and so not for an import to show.
func IsClustersKey(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	meantForUsers := domain == "app.kubernetes.io" || domain == "service.beta.kubernetes.io"
	return strings.HasSuffix(domain, "kubernetes.io") && !meantForUsers
}
