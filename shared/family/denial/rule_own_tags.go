package denial

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"clustertrail/shared/incident"
	"clustertrail/shared/policy"
)

const tagKeys = "aws:TagKeys"

// allowOwnTags explains Auto Mode's usual unmet condition: AWS's policies list the tags that EKS may set,
// and a NodeClass, StorageClass or Ingress adds others. It reports whether that is the cause.
func (f *finding) allowOwnTags(fitting policy.Matches) bool {
	r := f.r
	for _, m := range fitting {
		limit, limited := lo.Find(m.Statement.Conditions(), func(c policy.Condition) bool { return strings.EqualFold(c.Key, tagKeys) })
		only := policy.Document{Statements: []policy.Statement{
			{Effect: policy.Allow, Action: policy.List{"*"}, Condition: condition(limit.Operator, limit.Key, limit.Values...)},
		}}
		others := lo.Filter(r.Params.TagKeys, func(key string, _ int) bool {
			asked := policy.Request{Action: r.Action, Context: policy.Context{}.With(tagKeys, key)}
			return policy.Evaluate(asked, only).Allowed() == policy.No
		})
		switch {
		case !limited || !isAWSManaged(r.identity.SourceOf(m)) || len(r.Params.TagKeys) > 0 && len(others) == 0:
			continue
		case len(others) > 0:
			f.Confidence = lo.Ternary(len(fitting) == 1, incident.Confirmed, incident.Likely)
			f.Say("The call sets %s, and %s allows only EKS's own tags (%s).", listed(others), m.Policy, tagKeys)
			f.Evidence = slices.DeleteFunc(f.Evidence, func(line string) bool { return strings.Contains(line, " needs ") })
			f.Cite("%s needs %s.", capital(m.String()), limit)
		default:
			f.Say("The call probably sets tags of yours, and %s allows only EKS's own (%s).", m.Policy, tagKeys)
		}
		statement := without(m.Statement, limit.Key)
		f.Advise("Let %s set your tags, or remove them from the NodeClass, StorageClass or Ingress.", r.who.name())
		f.Do("If Terraform or CDK manages the policies, add this there. It is AWS's statement without the list of tags.",
			statement.JSON())
		f.Do("Or add it as a new inline policy.", putInline(r.who, statement))
		return true
	}
	return false
}

// without copies a statement, less its name and its conditions on one key.
func without(statement policy.Statement, key string) policy.Statement {
	kept := conditions{}
	for operator, tests := range statement.Condition {
		if rest := lo.OmitByKeys(tests, []string{key}); len(rest) > 0 {
			kept[operator] = rest
		}
	}
	statement.Sid, statement.Condition = "", kept
	return statement
}
