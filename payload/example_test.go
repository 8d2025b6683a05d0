package payload_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func ExampleParse() {
	fmt.Println(payload.Parse([]byte(`{"large": 9007199254740993, "ratio": 1.50, "size": 1e3}`)))
	// Output: map[large:9007199254740993 ratio:1.5 size:1000] <nil>
}

func ExampleEncode() {
	value, err := payload.Encode(map[string]any{"args": []any{"serve", true}, "uid": payload.Unknown{}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(value.Type())
	// Output: tftypes.Object["args":tftypes.Tuple[tftypes.String, tftypes.Bool], "uid":tftypes.DynamicPseudoType]
}

func ExampleEncodeLike() {
	value, err := payload.EncodeLike([]any{"serve", nil}, tftypes.List{ElementType: tftypes.String})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(value.Type())
	// Output: tftypes.List[tftypes.String]
}

func ExampleDecode() {
	tree, err := payload.Decode(tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, map[string]tftypes.Value{
		"name": tftypes.NewValue(tftypes.String, "web"),
		"uid":  tftypes.NewValue(tftypes.String, tftypes.UnknownValue),
	}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tree.(map[string]any)["name"], payload.Known(tree))
	// Output: web false
}
