package tether_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tether"
)

const ownerVariable = "TETHER_TEST_OWNER"

func TestMain(m *testing.M) {
	if os.Getenv(ownerVariable) == "" {
		m.Run()
	} else if err := own(); err != nil {
		panic(err)
	}
}

// own plays the process that is killed: it prints its folder and waits for a member that shares its output.
func own() error {
	group, err := tether.New("test")
	if err != nil {
		return err
	}
	member := exec.Command("sleep", "3600")
	member.Stdout = os.Stdout
	if err := group.Start(member); err != nil {
		return err
	}
	fmt.Println(group.Dir)
	return errors.Join(member.Wait(), group.Close())
}

func TestCloseKillsMembersAndRemovesTheFolder(t *testing.T) {
	group, err := tether.New("test")
	require.NoError(t, err)
	member := exec.Command("sleep", "3600")
	require.NoError(t, group.Start(member))

	require.NoError(t, group.Close())

	require.EqualError(t, member.Wait(), "signal: killed")
	assert.NoDirExists(t, group.Dir)
	assert.NoError(t, group.Close())
}

func TestNothingOutlivesAKilledOwner(t *testing.T) {
	owner := exec.Command(os.Args[0])
	owner.Env = append(os.Environ(), ownerVariable+"=1")
	pipe, err := owner.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, owner.Start())
	line, err := bufio.NewReader(pipe).ReadString('\n')
	require.NoError(t, err)
	dir := strings.TrimSpace(line)
	require.DirExists(t, dir)

	require.NoError(t, owner.Process.Kill())

	_, err = io.ReadAll(pipe) // The pipe ends only when the member has gone too.
	require.NoError(t, err)
	assert.NoDirExists(t, dir)
	assert.EqualError(t, owner.Wait(), "signal: killed")
}
