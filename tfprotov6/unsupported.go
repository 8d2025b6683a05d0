package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// unsupported answers the calls for ephemeral resources, of which the schema declares none.
type unsupported struct{}

var errNoEphemeral = errors.New("this provider has no ephemeral resources")

func (unsupported) ValidateEphemeralResourceConfig(context.Context, *proto.ValidateEphemeralResourceConfigRequest) (*proto.ValidateEphemeralResourceConfigResponse, error) {
	return nil, errNoEphemeral
}

func (unsupported) OpenEphemeralResource(context.Context, *proto.OpenEphemeralResourceRequest) (*proto.OpenEphemeralResourceResponse, error) {
	return nil, errNoEphemeral
}

func (unsupported) RenewEphemeralResource(context.Context, *proto.RenewEphemeralResourceRequest) (*proto.RenewEphemeralResourceResponse, error) {
	return nil, errNoEphemeral
}

func (unsupported) CloseEphemeralResource(context.Context, *proto.CloseEphemeralResourceRequest) (*proto.CloseEphemeralResourceResponse, error) {
	return nil, errNoEphemeral
}
