package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// ErrUnknownSettings means that the connection settings depend on a resource that the apply has not created yet.
var ErrUnknownSettings = errors.New("the connection settings are not known yet")

// ErrNotConfigured is the ErrNoAccess of a provider block that says nothing of a cluster.
var ErrNotConfigured = fmt.Errorf("%w: none is configured", ErrNoAccess)

// Connections holds the clients of one provider configuration. Both halves of the provider share it.
type Connections struct {
	userAgent string

	mu       sync.Mutex
	provider func() (*Client, error)
	clients  map[string]*Client
}

// NewConnections returns connections whose provider settings are not known yet.
func NewConnections(userAgent string) *Connections {
	c := &Connections{userAgent: userAgent, clients: map[string]*Client{}}
	c.setProvider(func() (*Client, error) {
		return nil, problem.New("The cluster is not known yet",
			"The provider's settings depend on values that are known only after apply. "+
				"Add depends_on for the resource that makes the cluster, so that this is read during apply.").Because(ErrUnknownSettings)
	})
	return c
}

// Configure sets the connection of the provider block. Empty says that neither the block nor the environment sets any
// argument, not even to "". Only then are in-cluster credentials used.
//
// Nothing is checked or read until the connection is needed, for three reasons: the block may belong to a disabled
// module, resources may have their own connection, and the apply may still write the kubeconfig.
func (c *Connections) Configure(settings Settings, empty bool) {
	if settings.NamesCluster() {
		c.setProvider(func() (*Client, error) { return c.For(settings) })
		return
	}
	c.setProvider(sync.OnceValues(func() (*Client, error) {
		if err := settings.Check(); err != nil {
			return nil, err
		}
		if empty {
			if client, err := connectInCluster(c.userAgent); err == nil {
				return client, nil
			}
		}
		return nil, problem.New("No cluster is configured",
			"The provider block names no cluster, and reads neither KUBECONFIG nor ~/.kube/config. Set config_path or host in it, "+
				"or KUBE_CONFIG_PATH in the environment, or kube_config on a resource that has that argument.").Because(ErrNotConfigured)
	}))
}

func (c *Connections) setProvider(provider func() (*Client, error)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.provider = provider
}

// Provider returns the client of the provider block, or ErrUnknownSettings.
func (c *Connections) Provider() (*Client, error) {
	c.mu.Lock()
	provider := c.provider
	c.mu.Unlock()
	return provider()
}

// For returns the client for the settings. Equal settings share a client and its schemas. A failure is not remembered.
func (c *Connections) For(settings Settings) (*Client, error) {
	key, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if client, ok := c.clients[string(key)]; ok {
		return client, nil
	}
	client, err := Connect(settings, c.userAgent)
	if err == nil {
		c.clients[string(key)] = client
	}
	return client, err
}
