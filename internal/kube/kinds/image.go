package kinds

import (
	"cmp"
	"path"
	"strings"
)

// DefaultPullPolicy returns the imagePullPolicy that the server gives a container with that image.
func DefaultPullPolicy(image string) string {
	name, digest, _ := strings.Cut(path.Base(image), "@")
	_, tag, _ := strings.Cut(name, ":")
	if isUnpinned := cmp.Or(tag, digest) == ""; isUnpinned || tag == "latest" {
		return "Always"
	}
	return "IfNotPresent"
}
