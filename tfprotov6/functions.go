package tfprotov6

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/scalars"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// function is a provider function of one argument, which is called manifest.
type function struct {
	summary, parameter string
	takes, returns     tftypes.Type
	call               func(argument any) (any, error)
}

var functions = map[string]function{
	"manifest_decode": {
		"Decodes one YAML or JSON manifest, to the values that kubectl would read.",
		"The text of one document.", tftypes.String, dynamic, decodeManifest,
	},
	"manifest_decode_multi": {
		"Decodes any number of YAML or JSON manifests into a tuple. Empty documents are skipped, and `List` kinds are flattened.",
		"The text of the documents.", tftypes.String, dynamic, decodeManifests,
	},
	"manifest_encode": {
		"Encodes a manifest, or a list of them, as YAML with sorted keys.",
		"An object, or a list of objects.", dynamic, tftypes.String, encodeManifests,
	},
}

func (s *server) functionDefinitions() map[string]*proto.Function {
	definitions := map[string]*proto.Function{}
	for name, f := range s.functions {
		definitions[name] = &proto.Function{
			Summary: f.summary, Description: f.summary, DescriptionKind: proto.StringKindMarkdown,
			Parameters: []*proto.FunctionParameter{{Name: "manifest", Type: f.takes, Description: f.parameter}},
			Return:     &proto.FunctionReturn{Type: f.returns},
		}
	}
	return definitions
}

func (s *server) GetFunctions(context.Context, *proto.GetFunctionsRequest) (*proto.GetFunctionsResponse, error) {
	return &proto.GetFunctionsResponse{Functions: s.functionDefinitions()}, nil
}

func (s *server) CallFunction(_ context.Context, request *proto.CallFunctionRequest) (*proto.CallFunctionResponse, error) {
	f, ok := s.functions[request.Name]
	if !ok || len(request.Arguments) != 1 {
		return nil, fmt.Errorf("this provider has no function %q of %d arguments", request.Name, len(request.Arguments))
	}
	response := &proto.CallFunctionResponse{}
	err := problem.Guard(func() (err error) {
		response.Result, err = f.evaluate(request.Arguments[0])
		return err
	})
	if err != nil {
		// Terraform ends the sentence itself.
		response.Error = &proto.FunctionError{Text: strings.TrimSuffix(err.Error(), "."), FunctionArgument: new(int64)}
	}
	return response, nil
}

func (f function) evaluate(encoded *proto.DynamicValue) (*proto.DynamicValue, error) {
	argument, err := decodeValue(encoded.MsgPack, f.takes)
	if err != nil {
		return nil, err
	}
	var result any = unknown
	if payload.Known(argument) {
		result, err = f.call(argument)
		if err != nil {
			return nil, err
		}
	}
	answer, err := attribute{tree: result}.encode(f.returns)
	return &proto.DynamicValue{MsgPack: answer}, err
}

func decodeManifest(argument any) (any, error) {
	text, _ := argument.(string)
	documents, err := yamldoc.ReadAsWritten(text)
	documents = slices.DeleteFunc(documents, yamldoc.Document.Blank)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, errors.New("the YAML has no document")
	case len(documents) > 1:
		return nil, fmt.Errorf("the YAML has %d documents, and manifest_decode takes one: use manifest_decode_multi", len(documents))
	}
	return scalars.WithKnownTexts(documents[0]), checkDocument(documents[0])
}

func decodeManifests(argument any) (any, error) {
	text, _ := argument.(string)
	documents, err := yamldoc.ReadAsWritten(text)
	manifests := []any{}
	for _, document := range slices.DeleteFunc(yamldoc.Flatten(documents), yamldoc.Document.Blank) {
		if err := checkDocument(document); err != nil {
			return nil, err
		}
		manifests = append(manifests, scalars.WithKnownTexts(document))
	}
	return manifests, err
}

func checkDocument(document yamldoc.Document) error {
	if document.Overwritten > 0 {
		return fmt.Errorf("line %d repeats a key of document %d, and a second object's kind or metadata would replace the first's: "+
			"put a line with --- between the two objects", document.Overwritten, document.Number)
	}
	manifest, ok := document.Value.(map[string]any)
	if !ok {
		return fmt.Errorf("%s is not an object with apiVersion and kind", document.Where())
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if manifest[key] == nil {
			return fmt.Errorf("%s lacks %s, so it is no Kubernetes manifest: for other YAML, use yamldecode", document.Where(), key)
		}
	}
	return scalars.CheckUnambiguous(document)
}

func encodeManifests(argument any) (any, error) {
	manifests, isList := argument.([]any)
	if !isList {
		return encodeManifest(argument, "the value")
	}
	var all strings.Builder
	for i, manifest := range manifests {
		text, err := encodeManifest(manifest, fmt.Sprintf("item %d", i))
		if err != nil {
			return nil, err
		}
		all.WriteString("---\n" + text)
	}
	return all.String(), nil
}

func encodeManifest(manifest any, subject string) (string, error) {
	if _, ok := manifest.(map[string]any); !ok {
		return "", fmt.Errorf("%s is not an object: give a manifest, or a list of manifests", subject)
	}
	return yamldoc.Write(manifest)
}
