// Command tool prints the path of each named program, installing it if need be.
// With no names it does so for every program that the tests and the linter use.
package main

import (
	"fmt"
	"os"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

func main() {
	names := os.Args[1:]
	if len(names) == 0 {
		names = tools.Names()
	}
	for _, name := range names {
		path, err := tools.Path(name)
		if err != nil {
			fmt.Fprintln(os.Stderr, "tool:", err)
			os.Exit(1)
		}
		fmt.Println(path)
	}
}
