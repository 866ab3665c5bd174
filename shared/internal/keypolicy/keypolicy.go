// Package keypolicy reads who may use a KMS key, and writes the fix for a principal that may not.
package keypolicy

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

const createGrant = "kms:CreateGrant"

// volumeActions are what EBS asks of a key on a role's behalf.
var volumeActions = []string{
	"kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncryptFrom", "kms:ReEncryptTo", "kms:Decrypt", createGrant,
}

// Key is a KMS key with its policy.
type Key struct {
	// ARN is empty if the key was asked for by id.
	ARN    string
	Policy policy.Document

	id      string
	grants  []types.GrantListEntry
	account string
	region  string
}

// Read reads a key's policy. The key is an id or a key ARN, and the reader is that of the key's account and region.
func Read(ctx context.Context, r *account.Reader, key string) (Key, error) {
	text, err := r.KeyPolicy(ctx, key)
	if err != nil {
		return Key{}, err
	}
	document, err := policy.Parse("the policy of key "+path.Base(key), text)
	if err != nil {
		return Key{}, rule.Gap("Could not understand the policy of KMS key " + key + ".")
	}
	read := Key{Policy: document, id: key, account: r.Account, region: r.Region}
	if parsed, err := arn.Parse(key); err == nil {
		read.ARN = key
		read.account = parsed.AccountID
		read.region = parsed.Region
	}
	return read, nil
}

// Allows decides a request by a principal with those policies.
func (k Key) Allows(identity policy.Identity, request policy.Request) policy.Truth {
	caller, _ := arn.Parse(request.Principal.ARN) // A key of no known account is taken to be the caller's.
	_, granted := k.Grant(request)
	denied := max(identity.Denies(request), policy.Evaluate(request, k.Policy).Denies.Apply())
	byGrant := min(granted, policy.Yes-denied)
	return max(byGrant, identity.AllowedBy(request, k.Policy, cmp.Or(k.account, caller.AccountID)))
}

// LackingForVolumes returns the actions that the key surely refuses to a service-linked role that launches
// instances with encrypted volumes. Decided means that all of them are surely allowed.
func (k Key) LackingForVolumes(role string) (lacking []string, decided bool) {
	caller, _ := arn.Parse(role) // Callers pass a role's ARN.
	request := policy.Request{
		Resource:  k.ARN,
		Principal: policy.Principal{ARN: role},
		Context: policy.Context{}.
			With("kms:CallerAccount", caller.AccountID).
			With("aws:PrincipalAccount", caller.AccountID).
			With("aws:PrincipalArn", role).
			With("kms:GrantIsForAWSResource", "true"),
	}
	if k.region != "" && !strings.HasPrefix(k.region, "cn-") {
		request.Context = request.Context.With("kms:ViaService", "ec2."+k.region+".amazonaws.com")
	}
	decided = true
	for _, action := range volumeActions {
		request.Action = action
		// The role's own policy, which AWS writes, allows nothing of KMS.
		allowed := k.Allows(policy.Identity{}, request)
		decided = decided && allowed == policy.Yes
		if allowed == policy.No {
			lacking = append(lacking, action)
		}
	}
	return lacking, decided
}

// Use is the statement that lets a principal call the actions.
func Use(principal string, actions ...string) policy.Statement {
	return policy.Statement{
		Effect:    policy.Allow,
		Principal: policy.Principals{"AWS": {principal}},
		Action:    actions,
		Resource:  policy.List{"*"},
	}
}

// ForVolumes is the pair of statements that a principal needs to make and attach encrypted volumes.
func ForVolumes(principal string) []policy.Statement {
	use := Use(principal, "kms:Encrypt", "kms:Decrypt", "kms:ReEncrypt*", "kms:GenerateDataKey*", "kms:DescribeKey")
	grant := Use(principal, createGrant)
	grant.Condition = map[string]map[string]policy.List{"Bool": {"kms:GrantIsForAWSResource": {"true"}}}
	return []policy.Statement{use, grant}
}

// Editable is the key's policy, to be amended. The region is used if the key is no ARN.
func Editable(region, key string) amend.Policy {
	return amend.Policy{
		Get: command(region, key, "get-key-policy", "--policy-name default --query Policy --output text"),
		Put: command(region, key, "put-key-policy", "--policy-name default --policy", amend.After),
	}
}

// Admit is the step that adds statements to a key's policy.
func Admit(region, key string, statements ...policy.Statement) incident.Step {
	return incident.Do("In the key's account, add this to the key policy. It does not override a Deny in that policy.",
		Editable(region, key).Adding(statements...)...)
}

// GrantVolumes is the step that gives a service-linked role the use of another account's key.
func GrantVolumes(region, key, role string) incident.Step {
	return incident.Do("Ask the key's owner to let this account use the key and create grants. Then run this in this account.",
		command(region, key, "create-grant", "--grantee-principal %s --operations Encrypt Decrypt ReEncryptFrom ReEncryptTo "+
			"GenerateDataKey GenerateDataKeyWithoutPlaintext DescribeKey CreateGrant", role))
}

// DiedAtLaunch starts the finding for an instance that EC2 ended as it does when it cannot use a volume's key.
// The user is who launched it.
func DiedAtLaunch(reason, user string) draft.Finding {
	f := draft.New(draft.ConfirmedIf(strings.Contains(reason, "KMS")), "")
	f.Say("The instance died at launch. This normally means that a volume's KMS key is disabled, or that %s may not use it.", user)
	f.Advise("Enable the volume's key, and let %s use it and create grants.", user)
	return f
}

// FindDefault is the step for a volume whose key is not known.
func FindDefault(region string) incident.Step {
	return incident.Do("If the block device mappings name no key, it is the AMI's or the account's default. See the default.",
		awscli.Command(region, "ec2 get-ebs-default-kms-key-id"))
}

func command(region, key, operation, options string, values ...string) string {
	parsed, _ := arn.Parse(key) // An id names no region.
	return awscli.Command(cmp.Or(parsed.Region, region), "kms "+operation+" --key-id %s "+options, append([]string{key}, values...)...)
}
