package tools

import (
	"context"
	"path/filepath"
)

// OwnCommand builds one of the checkout's programs in cmd, such as kubemorph, into dir.
func OwnCommand(ctx context.Context, name, dir string) (string, error) {
	return build(ctx, "./cmd/"+name, filepath.Join(dir, name))
}
