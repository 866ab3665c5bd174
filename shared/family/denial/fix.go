package denial

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/sorted"
	"clustertrail/shared/cluster"
	"clustertrail/shared/component"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/lazyre"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
)

const unknownResource = component.Placeholder

// grantReads are the reads behind grant.
var grantReads = []string{"iam:Get*", "iam:List*", "secretsmanager:DescribeSecret"}

type conditions = map[string]map[string]policy.List

func condition(operator, key string, values ...string) conditions {
	return conditions{operator: {key: values}}
}

// objectARN matches the ARN of one of the many things that a controller makes and manages.
var objectARN = lazyre.New(`^(arn:[^:]+:(?:ec2|elasticloadbalancing|elasticfilesystem):[^:]*:[^:]*:[a-z-]+/).+`)

// narrowest is the least statement that allows the denied calls.
func narrowest(ctx context.Context, r *request) policy.Statement {
	statement := policy.Statement{Effect: policy.Allow, Action: policy.List{r.Action}}
	if r.Action == "kms:ReEncryptFrom" {
		statement.Action = append(statement.Action, "kms:ReEncryptTo")
	}
	needed := r.who.needs(r.Action)
	for _, named := range append(r.resources(), r.Resource) {
		resource := r.resourceARN(ctx, named)
		if needed {
			resource = objectARN.ReplaceAllString(resource, "${1}*")
		}
		if stem, varies := strings.CutSuffix(r.bootData(), "*"); varies && strings.Contains(resource, stem) {
			resource = resource[:strings.Index(resource, stem)] + stem + "*"
		}
		statement.Resource = sorted.Bounded(maxNames, statement.Resource, []string{resource})
	}
	if len(statement.Resource) == 0 {
		anyResource := needed && serviceOf(r.Action) != "iam" && !assumes(r.Action)
		statement.Resource = policy.List{lo.Ternary(anyResource, "*", unknownResource)}
	}
	statement.Condition = onlyWhileCreating(r.Action, r.Operation)
	return statement
}

// onlyWhileCreating keeps a tagging action to what the operation makes, where the service has a key for that.
func onlyWhileCreating(action, operation string) conditions {
	service, name := splitAction(operation)
	if !tagsNewResource(action, operation) || service == "iam" || service == "fsx" {
		return nil
	}
	return condition("StringEquals", service+":CreateAction", name)
}

// grantee is the caller as a resource's policy names it.
func (r *request) grantee() policy.Principals {
	if service := r.asked.Principal.Service; service != "" {
		return policy.Principals{"Service": {service}}
	}
	return policy.Principals{"AWS": {cmp.Or(r.asked.Principal.ARN, unknownResource)}}
}

// grant is the fix that gives the caller some statements, in the way that its kind allows.
// The first statement is the one for the request's action.
func (f *finding) grant(ctx context.Context, statements ...policy.Statement) {
	if f.grantElsewhere(statements) {
		return
	}
	r, text := f.r, statementsJSON(statements)
	prose := "If Terraform or CDK manages the policies, add this there."
	if strings.Contains(text, unknownResource) {
		prose += " The resource is not known: replace " + unknownResource + " with its ARN, here and below."
	}
	actions := lo.FlatMap(statements, func(s policy.Statement, _ int) []string { return s.Action })
	what := logtext.List(actions, 3)
	if count := len(lo.Uniq(actions)); count > 3 {
		what = fmt.Sprintf("these %d actions", count)
	}
	f.Advise("Allow %s to %s.", what, r.who.name())
	f.Do(prose, text)
	if target, found := r.identity.editable(r.who.component, statements...); found {
		f.Advise("Add %s to %s.", what, target.Name)
		f.addVersion(ctx, target, statements)
	} else if r.who.hasPolicies() {
		f.Do("Or add it as a new inline policy."+roleSharers(ctx, r), putInline(r.who, statements...))
	}
	if b := r.identity.Boundary; b != nil && policy.Evaluate(r.asked, *b).Allowed() == policy.No {
		f.Do("The permissions boundary " + r.identity.BoundarySource.ARN + " does not permit it either. Ask its owner to add it there.")
	}
	if f.citeDeleted() && !r.crossesAccounts() {
		f.Do("Or, if the deleted role was this one, put " + r.identity.ARN + " in place of its id in " + r.guard.document.Name + ".")
	}
	f.verify(statements[0])
	if g := r.guard; r.crossesAccounts() && g.err == nil && g.Allows.Apply() == policy.No {
		f.Do("The resource is in account " + g.owner + ", and " + g.document.Name +
			" does not allow the caller either. Ask its owner to add " + r.identity.ARN + ".")
	}
	f.warnOfSecretKey(ctx)
	f.askIfIntended()
}

// statementsJSON is one statement alone, or several as a whole policy.
func statementsJSON(statements []policy.Statement) string {
	if len(statements) == 1 {
		return statements[0].JSON()
	}
	return policy.Document{Version: policy.CurrentVersion, Statements: statements}.JSON()
}

// putInline names the policy after its content, since IAM would silently replace one of the same name.
func putInline(who caller, statements ...policy.Statement) string {
	document := amend.Document(statements...)
	action := strings.NewReplacer(":", "-", "*", "").Replace(statements[0].Action[0])
	name := fmt.Sprintf("allow-%s-%08x", action, crc32.ChecksumIEEE([]byte(document)))
	kind, holder, _ := strings.Cut(who.name(), " ")
	return awscli.Global("iam", "put-"+kind+"-policy", "--"+kind+"-name", holder, "--policy-name", name, "--policy-document", document)
}

// roleSharers is a sentence, with a space before it, on the service accounts that share the role.
func roleSharers(ctx context.Context, r *request) string {
	if r.who.Role() == "" {
		return ""
	}
	trust, _ := readTrust(ctx, r.home(), r.who.Role()) // One that cannot be read trusts no one.
	trusted := cluster.TrustedIdentities(trust)
	if len(trusted) == 0 || len(trusted) == 1 && len(trusted[0].Subjects) == 1 {
		return ""
	}
	return " The role is shared: it trusts " + logtext.List(each(trusted, describeTrusted), 3) + "."
}

// verify simulates the call with the resource and the condition keys that the statement asks for.
func (f *finding) verify(statement policy.Statement) {
	r := f.r
	if !r.who.hasPolicies() {
		return
	}
	var words []string
	if resource := r.asked.Resource; resource != "" && resource != "*" {
		words = append(words, "--resource-arns", resource)
	} else if len(statement.Resource) > 0 && statement.Resource[0] != "*" {
		words = append(words, "--resource-arns", statement.Resource[0])
	}
	var keys []map[string]any
	for _, c := range statement.Conditions() {
		if value, needed := c.Example(); needed {
			keys = append(keys, map[string]any{"ContextKeyName": c.Key, "ContextKeyType": "string",
				"ContextKeyValues": []string{value}})
		}
	}
	if len(keys) > 0 {
		words = append(words, "--context-entries", awscli.JSON(keys))
	}
	words = append(words, "--query", "EvaluationResults[].EvalDecision", "--output", "text")
	f.Do("Verify: this should print allowed.", r.simulation(words...))
}

func (r *request) simulation(options ...string) string {
	const form = "iam simulate-principal-policy --policy-source-arn %s --action-names %s"
	return awscli.Global(form, append([]string{r.identity.ARN, r.Action}, options...)...)
}
