package morph_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var widgetSchema = &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{
	"spec": {Type: openapi.Object, Fields: map[string]*openapi.Schema{
		"size": {Type: openapi.Integer}, "colour": {Type: openapi.String}, "token": {Type: openapi.String},
	}},
}}

func widget(spec string) map[string]any {
	parsed, err := payload.Parse([]byte(spec))
	if err != nil {
		log.Fatal(err)
	}
	return map[string]any{"apiVersion": "example.test/v1", "kind": "Widget", "metadata": map[string]any{"name": "w"}, "spec": parsed}
}

func printSpec(object any) {
	text, err := json.Marshal(morph.Path{}.Field("spec").Get(object))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(text))
}

func ExampleBody() {
	body, findings := morph.Body(widget(`{"size": "3", "token": null, "color": "red"}`), widgetSchema)
	printSpec(body)
	fmt.Println(findings[0].Path, findings[0].Issue == morph.UnknownField)
	// Output:
	// {"color":"red","size":3}
	// spec.color true
}

func ExampleShow() {
	options := morph.Options{Sensitive: []morph.Path{morph.Path{}.Field("spec").Field("token")}}
	view := morph.Show(widget(`{"size": 3, "token": "s3cr3t"}`), widgetSchema, options, nil)
	printSpec(view.Object)
	printSpec(view.Hidden)
	// Output:
	// {"colour":null,"size":3,"token":"(hidden-see-sensitive_object)"}
	// {"token":"s3cr3t"}
}

func ExamplePlanCreate() {
	planned := morph.PlanCreate(widget(`{"size": 3}`), morph.Options{}).Object
	fmt.Println(morph.Path{}.Field("metadata").Field("name").Get(planned))
	fmt.Println(payload.Known(morph.Path{}.Field("spec").Get(planned)))
	// Output:
	// w
	// false
}

func ExamplePlanUpdate() {
	prior := morph.Show(widget(`{"size": 3, "colour": "grey"}`), widgetSchema, morph.Options{}, nil)
	planned := morph.PlanUpdate(morph.Update{Before: widget(`{"size": 3}`), After: widget(`{"size": 4}`), Prior: prior}, morph.Options{})
	spec := morph.Path{}.Field("spec")
	fmt.Println(spec.Field("colour").Get(planned.Object), payload.Known(spec.Field("size").Get(planned.Object)))
	// Output: grey false
}

func ExampleConform() {
	planned := map[string]any{"spec": map[string]any{"size": payload.Unknown{}, "colour": "grey"}}
	result, contradicted := morph.Conform(planned, map[string]any{"spec": map[string]any{"size": json.Number("4"), "colour": "red"}})
	printSpec(result)
	fmt.Println(contradicted)
	// Output:
	// {"colour":"grey","size":4}
	// [spec.colour]
}

func ExampleBaseline_Drift() {
	manifest := widget(`{"size": "3", "colour": "Red"}`)
	body, _ := morph.Body(manifest, widgetSchema)
	baseline := morph.NewBaseline(body, widget(`{"size": 3, "colour": "red"}`), widgetSchema)

	drift := baseline.Drift(body, widget(`{"size": 5, "colour": "red", "token": "theirs"}`), widgetSchema)
	printSpec(morph.WriteDrift(manifest, body, drift, morph.NewMask(manifest, nil)))
	// Output: {"colour":"Red","size":"5"}
}

func ExampleParsePath() {
	pattern, err := morph.ParsePath(`spec.users[*]["pass.word"]`)
	if err != nil {
		log.Fatal(err)
	}
	path := morph.Path{}.Field("spec").Field("users").Item(2).Field("pass.word")
	fmt.Println(path, pattern.Covers(path))
	// Output: spec.users[2]["pass.word"] true
}
