package switchover

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhetherInitFindsTheRootsPrograms(t *testing.T) {
	const own = `filesystem_mirror { path = "./terraform.d/plugins" }` + "\n"
	block := func(methods string) string { return "provider_installation {\n" + methods + "\n}\n" }
	r := rootWith(t, nil)
	for text, want := range map[string][2]bool{
		`credentials "example.test" { token = "x" }`:                                                                 {true, true},
		block("direct {}"):                                                                                           {false, false},
		asSavedOnWindows(block(own + "direct {}")):                                                                   {true, true},
		block("direct {}\n" + own):                                                                                   {true, false},
		block(`direct { exclude = ["hashicorp/*"] }` + "\n" + own):                                                   {true, true},
		block(`filesystem_mirror { path = "terraform.d/plugins", include = ["*/*/kubectl"] }`):                       {false, false},
		`{"provider_installation": [{"filesystem_mirror": {"path": "terraform.d/plugins"}, "direct": {}}]}`:          {true, true},
		`{"provider_installation": {"filesystem_mirror": {"path": "terraform.d/plugins", "include": ["*/*/helm"]}}}`: {true, true},
	} {
		var config cliConfig
		require.NoError(t, config.read([]byte(text), "cli.tfrc"), text)
		assert.Equal(t, want, [2]bool{r.initFinds(config, helm, "3.99.1234"), r.initFinds(config, helm, "3.1.2")}, text)
	}
}

func TestADevelopmentOverrideIsNamed(t *testing.T) {
	var config cliConfig
	require.NoError(t, config.read([]byte("provider_installation {\ndev_overrides {\n\"hashicorp/helm\" = \"/builds\"\n}\n}"), "cli.tfrc"))
	r := rootWith(t, nil)
	require.ErrorContains(t, r.checkOverrides(config, []address{helm}), "dev_overrides in cli.tfrc decides which program runs as hashicorp/helm")
	assert.NoError(t, r.checkOverrides(config, []address{kubernetes}))
}

func TestADamagedCLIConfigurationIsNotQuoted(t *testing.T) {
	var config cliConfig
	err := config.read([]byte(`credentials "example.test" { token = hush4711 }`), "cli.tfrc")
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hush")
}

func TestTheUsersOptionsAndLogDoNotReachTheCLI(t *testing.T) {
	inherited := []string{"TF_LOG=trace", "TF_CLI_ARGS=-lock=false", "TF_CLI_ARGS_init=-backend-config=a"}
	forRoot := call{}.environment(inherited)
	assert.Equal(t, []string{"TF_CLI_ARGS=-lock=false", "TF_CLI_ARGS_init=-backend-config=a", "TF_CLI_ARGS=-no-color"}, forRoot[:3])
	assert.NotContains(t, call{isForScratch: true}.environment(inherited), inherited[2])
	assert.Equal(t, "state push", call{args: []string{"state", "push", "-var=password=hush"}}.name())
}

func TestTheListOfWorkspacesIsReadWithoutItsRemarks(t *testing.T) {
	assert.Equal(t, []string{"default", "staging"}, workspacesIn("  default\r\n* staging\r\n\r\nThe active workspace is being overridden\r\nvariable.\r\n"))
}
