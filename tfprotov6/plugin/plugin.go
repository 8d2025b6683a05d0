// Package plugin is the main function that the providers share: their flags, their logging and their serving.
package plugin

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	rundebug "runtime/debug"
	"slices"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	_ "github.com/kubemorph/terraform-provider-kubernetes/tfprotov6/plugin/warmup" // It speeds up the TLS handshake with the CLI.
)

// Main serves a provider until the CLI is done with it. The address has no host, so that each CLI adds its own to what -debug prints.
func Main(address, version string, newServer func() (func() proto.ProviderServer, error)) {
	debug := flag.Bool("debug", false, "serve until interrupted, and print the TF_REATTACH_PROVIDERS value that points a CLI here")
	printVersion := flag.Bool("version", false, "print the version and exit")
	flag.Parse()
	if *printVersion {
		fmt.Println(address, version)
		return
	}
	// The heap is small and short-lived, and the CLI wants the cores.
	if os.Getenv("GOGC") == "" {
		rundebug.SetGCPercent(200)
	}
	server, err := newServer()
	if err == nil {
		err = serve(address, server, *debug)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(address string, server func() proto.ProviderServer, debug bool) error {
	if debug {
		return tf6server.Serve(address, server, tf6server.WithManagedDebug())
	}
	if err := silenceUnreadLogs(path.Base(address)); err != nil {
		return err
	}
	return tf6server.Serve(address, server)
}

// silenceUnreadLogs turns logging off unless the user has asked for any. Left
// alone, the libraries trace every call, and the CLI parses each line to drop it.
func silenceUnreadLogs(providerName string) error {
	if slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") }) {
		return nil
	}
	return errors.Join(os.Setenv("TF_LOG_SDK", "off"), os.Setenv("TF_LOG_PROVIDER_"+strings.ToUpper(providerName), "off"))
}
