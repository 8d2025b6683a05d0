// Command terraform-provider-kubernetes is the kubemorph/kubernetes provider for Terraform and OpenTofu.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	rundebug "runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-mux/tf6muxserver"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed"
	"github.com/kubemorph/terraform-provider-kubernetes/tfprotov6"
)

// address has no host, so that each CLI adds its own to what -debug prints.
const address = "kubemorph/kubernetes"

// version is set by the linker.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "serve until interrupted, and print the TF_REATTACH_PROVIDERS value that points a CLI here")
	printVersion := flag.Bool("version", false, "print the version and exit")
	flag.Parse()
	if *printVersion {
		fmt.Println(address, version)
		return
	}
	if err := serve(*debug); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(debug bool) error {
	// The heap is small and short-lived, and the CLI wants the cores.
	if os.Getenv("GOGC") == "" {
		rundebug.SetGCPercent(200)
	}
	server, err := newServer(context.Background())
	if err != nil {
		return err
	}
	if debug {
		return tf6server.Serve(address, server, tf6server.WithManagedDebug())
	}
	if err := silenceUnreadLogs(); err != nil {
		return err
	}
	return tf6server.Serve(address, server)
}

// silenceUnreadLogs turns logging off unless the user has asked for any. Left
// alone, the libraries trace every call, and the CLI parses each line to drop it.
func silenceUnreadLogs() error {
	if slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") }) {
		return nil
	}
	return errors.Join(os.Setenv("TF_LOG_SDK", "off"), os.Setenv("TF_LOG_PROVIDER_KUBERNETES", "off"))
}

// newServer joins the two halves, which share one session.
func newServer(ctx context.Context) (func() proto.ProviderServer, error) {
	sessions := session.NewHolder(version)
	sdkHalf, err := tf5to6server.UpgradeServer(ctx, func() tfprotov5.ProviderServer { return typed.New(sessions) })
	if err != nil {
		return nil, err
	}
	mux, err := tf6muxserver.NewMuxServer(ctx,
		func() proto.ProviderServer { return tfprotov6.NewWithLists(sessions, typed.Lists()) },
		func() proto.ProviderServer { return sdkHalf },
	)
	if err != nil {
		return nil, err
	}
	return mux.ProviderServer, nil
}
