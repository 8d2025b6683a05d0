package openapi_test

import (
	"fmt"
	"log"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

func ExampleDocument_Kind() {
	document, err := openapi.Parse([]byte(`{"components": {"schemas": {"Widget": {
		"x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "Widget"}],
		"type": "object", "properties": {"size": {"type": "integer", "default": 3}}
	}}}}`))
	if err != nil {
		log.Fatal(err)
	}
	widget, err := document.Kind("example.test", "v1", "Widget")
	if err != nil {
		log.Fatal(err)
	}
	size, _ := widget.Field("size")
	_, allowed := widget.Field("colour")
	fmt.Println(size.Is(openapi.Integer), size.Default, allowed)
	// Output: true 3 false
}

func ExampleSchema_Find() {
	ports := &openapi.Schema{Type: openapi.List, Keys: []string{"name", "protocol"}, Element: &openapi.Schema{
		Type: openapi.Object, Fields: map[string]*openapi.Schema{"protocol": {Type: openapi.String, Default: `"TCP"`}},
	}}
	live := []any{map[string]any{"name": "dns", "protocol": "UDP"}, map[string]any{"name": "dns", "protocol": "TCP"}}

	fmt.Println(ports.Find(live, map[string]any{"name": "dns"}))
	// Output: 1
}
