//go:build e2e

// Package e2e deploys the real templates to moto and runs the real Lambda binaries against them, all on loopback.
// Run it with "make e2e", which installs the tools.
//
// The hub is in us-west-2 and the umask is 027, since defaults would hide faults. Events carry past times, so that
// their waits are over. moto gives a forwarded event the hub's account and region, so events from other accounts are
// tested with CloudTrail records, which name their own.
package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"clustertrail/internal/cfntest"
	"clustertrail/internal/slacktest"
	"clustertrail/shared/config"
	"clustertrail/shared/deploy"
)

const (
	// hubAccount is moto's default account.
	hubAccount   = "123456789012"
	hubRegion    = "us-west-2"
	globalRegion = "us-east-1"
	otherRegion  = "eu-west-1"
	// member has the whole spoke. roleless was given it only in otherRegion, and so has no reader role.
	member   = "444455556666"
	roleless = "777788889999"

	settingsFormat = `
region: us-west-2
regions: [eu-west-1]
accounts: ["444455556666", "777788889999"]
role_path: /ops/
slack: {channel: "#alerts", buttons: true, posts_per_hour: 500, digest_at: "off"}
reads: {resolver: "%s"}
pagerduty: {secret: team/pagerduty}
`
)

// world is one deployment and all that surrounds it. The tests share it, each with a cluster of its own.
type world struct {
	dir      string
	settings config.Config
	hub      cfntest.Stack
	gateway  *gateway
	slack    *slacktest.Server
	dns      *publicDNS
	kube     *kubernetes
	// endpoint is the gateway's URL, and changes that of a queue that is subscribed to the incidents topic.
	endpoint, changes string
	spokeFile         string
	spokeParameters   map[string]string
	// joiner is an account that got the spoke from the Terraform module's StackSet.
	joiner string
	// interludes maps a Slack method to a func().
	interludes sync.Map
}

var shared world

func TestMain(m *testing.M) {
	if os.Getenv("E2E_MOTO") == "" {
		fmt.Fprintln(os.Stderr, "run 'make e2e', which installs the emulators and says where they are")
		os.Exit(1)
	}
	// As on a hardened build machine.
	syscall.Umask(0o027)
	w := &shared
	w.dir = must(os.MkdirTemp("", "clustertrail-e2e"))
	defer os.RemoveAll(w.dir)

	address := freeAddress()
	defer serve(address, w.path("moto.log"), w.dir, []string{"AWS_EC2_METADATA_DISABLED=true"},
		os.Getenv("E2E_MOTO"), "-H", "127.0.0.1", "-p", strings.TrimPrefix(address, "127.0.0.1:"))()

	w.kube, w.dns, w.slack = startKubernetes(), startPublicDNS(), slacktest.New()
	w.gateway = newGateway(address, w.kube)
	w.endpoint, w.slack.URL = httptest.NewServer(http.HandlerFunc(w.serveAWS)).URL, httptest.NewServer(http.HandlerFunc(w.serveSlack)).URL+"/"

	check(os.WriteFile(w.path(deploy.ConfigFile), fmt.Appendf(nil, settingsFormat, w.dns.address), 0o600))
	w.settings = must(config.Load(w.path(deploy.ConfigFile)))
	if dist := os.Getenv("E2E_DIST"); dist != "" {
		w.installModule(dist)
	} else {
		w.build()
		w.install()
	}
	w.addSpoke(member, globalRegion)
	w.addSpoke(member, otherRegion)
	w.addSpoke(roleless, otherRegion)
	w.mendMoto()
	w.connect()
	// The CDK CLI carries on after moto has failed half way through a stack.
	if faults := w.gateway.reset(); len(faults) > 0 {
		panic(fmt.Sprintf("%s\n%s", faults, must(os.ReadFile(w.path("moto.log")))))
	}
	m.Run()
}

func (w *world) path(parts ...string) string { return filepath.Join(w.dir, filepath.Join(parts...)) }

// build compiles for this machine, since the emulator runs the Lambdas as plain processes.
func (w *world) build() {
	// A folder that lasts spares the next run from linking what has not changed.
	built := must(filepath.Abs("../build/e2e/bin"))
	run("..", nil, "go", "build", "-tags=lambda.norpc", "-buildvcs=false", "-ldflags=-s -w", "-o", built+"/",
		"./functions/...", "./cmd/clustertrail", "./infra", "./infra/install", "./e2e/testdata/empty")
	check(os.Symlink(built, w.path("bin")))
	for _, name := range deploy.Functions {
		check(os.MkdirAll(w.path("lambda", name), 0o777))
		check(os.WriteFile(w.path("lambda", name, "bootstrap"), must(os.ReadFile(w.path("bin", name))), 0o777))
	}
	check(os.WriteFile(w.path("cdk.json"), []byte(`{"app": "bin/infra -lambdas lambda", "notices": false, "versionReporting": false}`), 0o600))
}

// install does what "make deploy" does, in an account that was never bootstrapped.
func (w *world) install() {
	run(w.dir, append(w.env(hubAccount),
		"CDK_HOME="+w.path("cdk"), "CDK_DISABLE_CLI_TELEMETRY=true", "CDK_DISABLE_VERSION_CHECK=true", "CDK_S3_FORCE_PATH_STYLE=true", "JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION=20",
		// moto takes a template's URL for a bucket's unless it has this host name.
		"AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION="+strings.Replace(w.endpoint, "127.0.0.1", "localhost", 1),
	), w.path("bin", "install"), "-cdk", os.Getenv("E2E_CDK"))

	w.adoptHub(w.path("cdk.out", w.settings.Name+".template.json"), nil)
	w.spokeFile = w.path("cdk.out", "spoke", w.settings.Name+"-spoke.template.json")
}

// adoptHub learns the roles and functions of the hub that has been deployed from a template.
func (w *world) adoptHub(file string, parameters map[string]string) {
	w.hub = must(must(cfntest.Read(file)).Deploy(hubAccount, hubRegion, parameters))
	w.gateway.addRoles(w.hub)
	w.unpackFunctions()
}

func (w *world) addSpoke(account, region string) {
	file := w.spokeFile
	var parameters []cfn.Parameter
	for key, value := range w.spokeParameters {
		parameters = append(parameters, cfn.Parameter{ParameterKey: &key, ParameterValue: &value})
	}
	must(cloudformation.NewFromConfig(w.as(account, region)).CreateStack(context.Background(), &cloudformation.CreateStackInput{
		StackName: new("spoke"), TemplateBody: new(string(must(os.ReadFile(file)))), Capabilities: []cfn.Capability{cfn.CapabilityCapabilityNamedIam},
		Parameters: parameters,
	}))
	w.gateway.addRoles(must(must(cfntest.Read(file)).Deploy(account, region, w.spokeParameters)))
}

// connect does what a person does after the first deployment.
func (w *world) connect() {
	ctx, cfg := context.Background(), w.as(hubAccount, hubRegion)
	// moto's CloudFormation skips secrets.
	must(secretsmanager.NewFromConfig(cfg).CreateSecret(ctx, &secretsmanager.CreateSecretInput{
		Name: &w.settings.Slack.Secret, SecretString: new(fmt.Sprintf(`{"bot_token": %q, "signing_secret": %q}`, slacktest.Token, slacktest.SigningSecret)),
	}))
	w.changes = *must(sqs.NewFromConfig(cfg).CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: new("pager")})).QueueUrl
	topic, _ := w.hub.Find("SNS::Topic", deploy.StateTopic(w.settings.Deployment))
	must(sns.NewFromConfig(cfg).Subscribe(ctx, &sns.SubscribeInput{
		TopicArn: &topic.ARN, Protocol: new("sqs"), Endpoint: new("arn:aws:sqs:" + hubRegion + ":" + hubAccount + ":pager"),
		Attributes: map[string]string{"RawMessageDelivery": "true"},
	}))
}

// during runs a function once Slack has the next call of a method, and before it answers.
func (w *world) during(method string, interlude func()) { w.interludes.Store(method, interlude) }

func (w *world) serveAWS(response http.ResponseWriter, r *http.Request) {
	if must(path.Match("/2015-03-31/functions/*/invocations", r.URL.Path)) {
		w.serveInvocation(response, r)
		return
	}
	w.gateway.ServeHTTP(response, r)
}

func (w *world) serveSlack(response http.ResponseWriter, r *http.Request) {
	if interlude, set := w.interludes.LoadAndDelete(path.Base(r.URL.Path)); set {
		interlude.(func())()
	}
	w.slack.ServeHTTP(response, r)
}

// as signs with an account's id, which the gateway takes for that account's administrator.
func (w *world) as(account, region string) aws.Config {
	return aws.Config{Region: region, BaseEndpoint: &w.endpoint, Credentials: credentials.NewStaticCredentialsProvider(account, "none", ""), RetryMaxAttempts: 1}
}

// env is a program's whole environment, so that it can find no real profile.
func (w *world) env(accessKey string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "TMPDIR=" + os.TempDir(),
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=" + w.endpoint, "AWS_REGION=" + hubRegion,
		"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=none", deploy.EnvSlackURL + "=" + w.slack.URL,
		deploy.EnvPagerDutyURL + "=" + pagerDutyURL(),
	}
}

// cli runs clustertrail beside the configuration, as the hub's administrator.
func (w *world) cli(args ...string) string {
	return run(w.dir, w.env(hubAccount), w.path("bin", "clustertrail"), args...)
}
