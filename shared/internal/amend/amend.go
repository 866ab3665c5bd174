// Package amend writes the commands that add statements to a policy and keep the rest of it.
package amend

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"clustertrail/shared/lazyre"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
)

const (
	// Before is where the commands save the policy as it was, which is the way back.
	Before = "policy-before.json"
	after  = "policy-after.json"
	// After is how a put command names the amended policy.
	After = "file://" + after
)

// Policy is a policy that one AWS command prints and another replaces.
type Policy struct {
	// Get prints the policy's JSON, and Put reads After. Both are whole, quoted commands.
	Get string
	Put string
}

// TrustOf is a role's trust policy.
func TrustOf(role string) Policy {
	return Policy{
		Get: logtext.Command("aws", "iam", "get-role", "--role-name", role,
			"--query", "Role.AssumeRolePolicyDocument", "--output", "json"),
		Put: logtext.Command("aws", "iam", "update-assume-role-policy", "--role-name", role,
			"--policy-document", After),
	}
}

// Trusting is the statement of a trust policy that allows the actions to an AWS service.
func Trusting(service string, actions ...string) policy.Statement {
	return policy.Statement{Effect: policy.Allow, Principal: policy.Principals{"Service": {service}}, Action: actions}
}

// Adding returns the lines that append statements to whatever the policy holds when they are run.
func (p Policy) Adding(statements ...policy.Statement) []string {
	return p.edit("--argjson", "add", list(statements), ".Statement = ([.Statement, $add] | flatten)")
}

// Replacing is Adding that also takes some principals out of every statement, such as the ids of deleted roles.
// A statement that names nobody else is removed.
func (p Policy) Replacing(principals []string, statements ...policy.Statement) []string {
	if len(principals) == 0 {
		return p.Adding(statements...)
	}
	const filter = `.Statement = ([.Statement] | flatten | map(` +
		`if (.Principal | objects | .AWS) // false ` +
		`then .Principal.AWS = ([.Principal.AWS] | flatten) - $old | del(.Principal.AWS | select(. == [])) ` +
		`| select(.Principal != {}) else . end)) + $add`
	old, _ := json.Marshal(principals) // Strings always encode.
	return p.edit("--argjson", "add", list(statements), "--argjson", "old", string(old), filter)
}

// Extending adds a value to a condition of the statement at an index. It fails if that statement has changed since.
func (p Policy) Extending(index int, c policy.Condition, value string) []string {
	const filter = `.Statement = ([.Statement] | flatten) | .Statement[$at].Condition[$operator][$key] |= ` +
		`if ([.] | flatten) == $old then $old + [$add] else error("the policy has changed") end`
	old, _ := json.Marshal([]string(c.Values)) // Strings always encode.
	return p.edit("--argjson", "at", strconv.Itoa(index), "--arg", "operator", c.Operator, "--arg", "key", c.Key,
		"--argjson", "old", string(old), "--arg", "add", value, filter)
}

func list(statements []policy.Statement) string {
	texts := make([]string, len(statements))
	for i, statement := range statements {
		texts[i] = OneLine(statement.JSON())
	}
	return "[" + strings.Join(texts, ",") + "]"
}

// edit stops at the first command that fails, so that a policy is never replaced by part of one.
func (p Policy) edit(arguments ...string) []string {
	return []string{
		p.Get + " > " + Before + " &&",
		logtext.Command(slices.Concat([]string{"jq", "-c"}, arguments, []string{Before})...) + " > " + after + " &&",
		p.Put,
	}
}

var indentation = lazyre.New(`\n *`)

// OneLine puts indented JSON on one line. Line feeds inside its strings are escaped, so none is lost.
func OneLine(text string) string { return indentation.ReplaceAllString(text, "") }

// Document is the JSON of a new policy, on one line.
func Document(statements ...policy.Statement) string {
	return OneLine(policy.Document{Version: policy.CurrentVersion, Statements: statements}.JSON())
}
