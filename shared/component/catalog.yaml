# What each controller asks of IAM, release by release. docs/denials.md describes the fields.
# To add a release, compare the actions of two reference policies, and append the difference:
#
#   actions() { jq -r '[.Statement[] | select(.Effect == "Allow") | .Action] | flatten | unique[]' "$1"; }
#   diff <(actions old.json) <(actions new.json)

- id: aws-load-balancer-controller
  name: AWS Load Balancer Controller
  symptom: Ingresses get no load balancer
  reference: https://github.com/kubernetes-sigs/aws-load-balancer-controller/blob/{tag}/docs/install/iam_policy.json
  user_agents: ['elbv2.k8s.aws/']
  log_markers: ['FailedBuildModel', 'FailedDeployModel', 'auto-discover subnets', 'elbv2.k8s.aws', 'aws-load-balancer-controller', 'controllers.ingress', 'targetGroupBinding',
    'Failed deploy model', 'Failed build model', '"controller":"ingress"']
  service_accounts: ['kube-system/aws-load-balancer-controller']
  harmless:
    shield:GetSubscriptionState: the controller logs it and goes on without Shield
  optional:
    - ['acm:*']
    - ['cognito-idp:*']
    - ['iam:*ServerCertificate*']
    - [iam:CreateServiceLinkedRole]
    - ['shield:*']
    - ['waf-regional:*']
    - ['wafv2:*']
    - [elasticloadbalancing:SetWebAcl]
    - [ec2:AuthorizeSecurityGroupIngress, ec2:RevokeSecurityGroupIngress]
    # A controller that only binds target groups makes no load balancer.
    - ['ec2:Create*', 'ec2:Delete*', 'ec2:Get*', 'ec2:DescribeA*', 'ec2:DescribeCoip*', 'ec2:DescribeInternet*', 'ec2:DescribeIpam*',
        'ec2:DescribeNetwork*', 'ec2:DescribeRoute*', ec2:DescribeSubnets, ec2:DescribeTags, 'ec2:DescribeVpcPeering*',
        'elasticloadbalancing:Add*', 'elasticloadbalancing:Create*', 'elasticloadbalancing:Delete*', 'elasticloadbalancing:Remove*',
        'elasticloadbalancing:Set*', 'elasticloadbalancing:*Listener*', 'elasticloadbalancing:*LoadBalancer*', 'elasticloadbalancing:*Rule*',
        'elasticloadbalancing:*Reservation', 'elasticloadbalancing:*IpPools', elasticloadbalancing:DescribeSSLPolicies,
        elasticloadbalancing:DescribeTags, elasticloadbalancing:DescribeTargetGroupAttributes, elasticloadbalancing:DescribeTrustStores]
  scopes:
    - actions: [elasticloadbalancing:DeleteLoadBalancer, elasticloadbalancing:DeleteTargetGroup,
        elasticloadbalancing:ModifyCapacityReservation, elasticloadbalancing:ModifyIpPools,
        elasticloadbalancing:ModifyListenerAttributes, elasticloadbalancing:ModifyLoadBalancerAttributes,
        elasticloadbalancing:ModifyTargetGroup, elasticloadbalancing:ModifyTargetGroupAttributes,
        elasticloadbalancing:SetIpAddressType, elasticloadbalancing:SetSecurityGroups, elasticloadbalancing:SetSubnets,
        elasticloadbalancing:AddTags, elasticloadbalancing:RemoveTags, ec2:CreateTags, ec2:DeleteTags,
        ec2:DeleteSecurityGroup]
      condition: {'Null': {aws:ResourceTag/elbv2.k8s.aws/cluster: ['false']}}
    - actions: [elasticloadbalancing:CreateLoadBalancer, elasticloadbalancing:CreateTargetGroup]
      condition: {'Null': {aws:RequestTag/elbv2.k8s.aws/cluster: ['false']}}
    - actions: [elasticloadbalancing:AddTags]
      condition: {StringEquals: {elasticloadbalancing:CreateAction: [CreateLoadBalancer, CreateTargetGroup]}}
    - actions: [elasticloadbalancing:AddTags, elasticloadbalancing:RemoveTags]
      resources: ['arn:aws:elasticloadbalancing:*:*:listener/*', 'arn:aws:elasticloadbalancing:*:*:listener-rule/*']
    - actions: [ec2:CreateTags]
      condition: {StringEquals: {ec2:CreateAction: [CreateSecurityGroup]}}
    - actions: [elasticloadbalancing:DeregisterTargets, elasticloadbalancing:RegisterTargets]
      resources: ['arn:aws:elasticloadbalancing:*:*:targetgroup/*/*']
    - actions: [iam:CreateServiceLinkedRole]
      condition: {StringEquals: {iam:AWSServiceName: [elasticloadbalancing.amazonaws.com]}}
  releases:
    - version: '2.0.0'
      adds: [acm:DescribeCertificate, acm:ListCertificates, cognito-idp:DescribeUserPoolClient, ec2:AuthorizeSecurityGroupIngress,
        ec2:CreateSecurityGroup, ec2:CreateTags, ec2:DeleteSecurityGroup, ec2:DeleteTags, ec2:DescribeAccountAttributes,
        ec2:DescribeAddresses, ec2:DescribeInstances, ec2:DescribeInternetGateways, ec2:DescribeNetworkInterfaces,
        ec2:DescribeSecurityGroups, ec2:DescribeSubnets, ec2:DescribeTags, ec2:DescribeVpcs, ec2:RevokeSecurityGroupIngress,
        elasticloadbalancing:AddListenerCertificates, elasticloadbalancing:AddTags, elasticloadbalancing:CreateListener,
        elasticloadbalancing:CreateLoadBalancer, elasticloadbalancing:CreateRule, elasticloadbalancing:CreateTargetGroup,
        elasticloadbalancing:DeleteListener, elasticloadbalancing:DeleteLoadBalancer, elasticloadbalancing:DeleteRule,
        elasticloadbalancing:DeleteTargetGroup, elasticloadbalancing:DeregisterTargets,
        elasticloadbalancing:DescribeListenerCertificates, elasticloadbalancing:DescribeListeners,
        elasticloadbalancing:DescribeLoadBalancerAttributes, elasticloadbalancing:DescribeLoadBalancers,
        elasticloadbalancing:DescribeRules, elasticloadbalancing:DescribeSSLPolicies, elasticloadbalancing:DescribeTags,
        elasticloadbalancing:DescribeTargetGroupAttributes, elasticloadbalancing:DescribeTargetGroups,
        elasticloadbalancing:DescribeTargetHealth, elasticloadbalancing:ModifyListener,
        elasticloadbalancing:ModifyLoadBalancerAttributes, elasticloadbalancing:ModifyRule,
        elasticloadbalancing:ModifyTargetGroup, elasticloadbalancing:ModifyTargetGroupAttributes,
        elasticloadbalancing:RegisterTargets, elasticloadbalancing:RemoveListenerCertificates, elasticloadbalancing:RemoveTags,
        elasticloadbalancing:SetIpAddressType, elasticloadbalancing:SetSecurityGroups, elasticloadbalancing:SetSubnets,
        elasticloadbalancing:SetWebAcl, iam:CreateServiceLinkedRole, iam:GetServerCertificate, iam:ListServerCertificates,
        shield:CreateProtection, shield:DeleteProtection, shield:DescribeProtection, shield:GetSubscriptionState,
        waf-regional:AssociateWebACL, waf-regional:DisassociateWebACL, waf-regional:GetWebACL,
        waf-regional:GetWebACLForResource, wafv2:AssociateWebACL, wafv2:DisassociateWebACL, wafv2:GetWebACL,
        wafv2:GetWebACLForResource]
    - version: '2.1.2'
      adds: [ec2:DescribeCoipPools, ec2:GetCoipPoolUsage]
    - version: '2.2.0'
      adds: [ec2:DescribeAvailabilityZones]
    - version: '2.3.0'
      adds: [ec2:DescribeVpcPeeringConnections]
    - version: '2.7.0'
      adds: [elasticloadbalancing:DescribeTrustStores]
    - version: '2.9.0'
      adds: [elasticloadbalancing:DescribeListenerAttributes, elasticloadbalancing:ModifyListenerAttributes]
    - version: '2.10.0'
      adds: [ec2:GetSecurityGroupsForVpc]
    - version: '2.11.0'
      adds: [elasticloadbalancing:DescribeCapacityReservation, elasticloadbalancing:ModifyCapacityReservation]
    - version: '2.12.0'
      adds: [ec2:DescribeIpamPools, elasticloadbalancing:ModifyIpPools, elasticloadbalancing:SetRulePriorities]
    - version: '2.13.0'
      adds: [ec2:DescribeRouteTables]

- id: karpenter
  name: Karpenter
  symptom: Karpenter cannot manage nodes
  reference: https://github.com/aws/karpenter-provider-aws/blob/{tag}/website/content/en/preview/getting-started/getting-started-with-karpenter/cloudformation.yaml
  user_agents: ['karpenter.sh-']
  log_markers: ['"controllerGroup":"karpenter', 'EC2NodeClass', 'NodeClaim', 'karpenter/controller', 'deploy/karpenter', 'deployment/karpenter', 'controller.provisioner', 'controller.pricing', 'providers.pricing',
    'with fleet error(s)', '"logger":"controller","message"']
  service_accounts: ['kube-system/karpenter', 'karpenter/karpenter']
  harmless:
    pricing:GetProducts: Karpenter uses its built-in prices
    ec2:DescribeSpotPriceHistory: Karpenter uses its built-in prices
  minor:
    ec2:DescribeInstanceStatus: Karpenter does not check instance health
  optional:
    - [sqs:DeleteMessage, sqs:GetQueueUrl, sqs:ReceiveMessage]
    - [sqs:GetQueueAttributes]
    - ['iam:*InstanceProfile*']
    - [eks:DescribeCluster]
    - [ssm:GetParameter]
  scopes:
    - actions: [ec2:DeleteLaunchTemplate, ec2:TerminateInstances, ec2:CreateTags]
      condition: {'Null': {aws:ResourceTag/karpenter.sh/nodepool: ['false']}}
    - actions: [ec2:DeleteLaunchTemplate]
      condition: {'Null': {aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass: ['false']}}
    - actions: [ec2:CreateTags]
      condition: {StringEquals: {ec2:CreateAction: [CreateFleet, CreateLaunchTemplate, RunInstances]}}
    - actions: [iam:PassRole]
      resources: [REPLACE_WITH_THE_ARN]
    - actions: [ssm:GetParameter]
      resources: ['arn:aws:ssm:*::parameter/aws/service/*']
  releases:
    - version: '0.32.0'
      adds: [ec2:CreateFleet, ec2:CreateLaunchTemplate, ec2:CreateTags, ec2:DeleteLaunchTemplate, ec2:DescribeAvailabilityZones,
        ec2:DescribeImages, ec2:DescribeInstanceTypeOfferings, ec2:DescribeInstanceTypes, ec2:DescribeInstances,
        ec2:DescribeLaunchTemplates, ec2:DescribeSecurityGroups, ec2:DescribeSpotPriceHistory, ec2:DescribeSubnets,
        ec2:RunInstances, ec2:TerminateInstances, eks:DescribeCluster, iam:AddRoleToInstanceProfile, iam:CreateInstanceProfile,
        iam:DeleteInstanceProfile, iam:GetInstanceProfile, iam:PassRole, iam:RemoveRoleFromInstanceProfile,
        iam:TagInstanceProfile, pricing:GetProducts, sqs:DeleteMessage, sqs:GetQueueAttributes, sqs:GetQueueUrl,
        sqs:ReceiveMessage, ssm:GetParameter]
    - version: '0.33.0'
      drops: [sqs:GetQueueAttributes]
    - version: '1.1.0'
      drops: [ec2:DescribeAvailabilityZones]
    - version: '1.3.0'
      adds: [ec2:DescribeCapacityReservations]
    - version: '1.7.0'
      adds: [iam:ListInstanceProfiles]
    - version: '1.11.0'
      adds: [ec2:DescribePlacementGroups]
    - version: '1.12.0'
      adds: [arc-zonal-shift:GetManagedResource, ec2:DescribeInstanceStatus]

- id: cluster-autoscaler
  name: Cluster Autoscaler
  symptom: Node groups do not scale
  reference: https://github.com/kubernetes/autoscaler/blob/master/cluster-autoscaler/cloudprovider/aws/README.md
  user_agents: ['cluster-autoscaler/']
  log_markers: ['aws_manager.go', 'aws_cloud_provider.go', 'auto_scaling_groups.go', 'static_autoscaler.go', 'Failed to create AWS Manager', 'Failed to regenerate ASG cache', 'cluster-autoscaler']
  service_accounts: ['kube-system/cluster-autoscaler']
  optional: [[autoscaling:DescribeLaunchConfigurations]]
  releases:
    - version: '1.20.0'
      adds: [autoscaling:DescribeAutoScalingGroups, autoscaling:DescribeAutoScalingInstances,
        autoscaling:DescribeLaunchConfigurations, autoscaling:SetDesiredCapacity,
        autoscaling:TerminateInstanceInAutoScalingGroup]
    - version: '1.23.0'
      adds: [ec2:DescribeInstanceTypes]
    - version: '1.24.0'
      adds: [autoscaling:DescribeTags, ec2:DescribeLaunchTemplateVersions, eks:DescribeNodegroup]
    - version: '1.25.0'
      adds: [ec2:DescribeImages, ec2:GetInstanceTypesFromInstanceRequirements]
    - version: '1.26.0'
      adds: [autoscaling:DescribeScalingActivities]
    - version: '1.31.0'
      drops: [autoscaling:DescribeTags]

- id: aws-ebs-csi-driver
  name: EBS CSI driver
  symptom: EBS volume operations fail
  reference: https://github.com/kubernetes-sigs/aws-ebs-csi-driver/blob/{tag}/docs/example-iam-policy.json
  user_agents: ['aws-ebs-csi-driver-']
  log_markers: ['ebs.csi.aws.com', 'ebs-csi-controller', 'aws-ebs-csi-driver', 'could not create volume in EC2']
  service_accounts: ['kube-system/ebs-csi-controller-sa']
  addon: aws-ebs-csi-driver
  optional: &ebs_optional
    - [ec2:CreateSnapshot, ec2:DeleteSnapshot]
    - [ec2:CopyVolumes]
    - [ec2:DeleteTags]
    - [ec2:DescribeInstanceTypes]
    - [ec2:DescribeTags]
    - [ec2:DescribeVolumeStatus]
    - [ec2:EnableFastSnapshotRestores]
    - [ec2:LockSnapshot]
  scopes:
    - actions: [ec2:CopyVolumes, ec2:CreateSnapshot, ec2:CreateVolume, ec2:DeleteTags, ec2:EnableFastSnapshotRestores,
        ec2:ModifyVolume]
      resources: ['arn:aws:ec2:*:*:snapshot/*', 'arn:aws:ec2:*:*:volume/*']
    - actions: [ec2:DeleteSnapshot, ec2:DeleteVolume, ec2:LockSnapshot]
      condition: {StringEquals: {ec2:ResourceTag/ebs.csi.aws.com/cluster: ['true']}}
    - actions: [ec2:CreateTags]
      condition: {StringEquals: {ec2:CreateAction: [CopyVolumes, CreateSnapshot, CreateVolume]}}
  releases:
    - version: '1.0.0'
      adds: [ec2:AttachVolume, ec2:CreateSnapshot, ec2:CreateTags, ec2:CreateVolume, ec2:DeleteSnapshot, ec2:DeleteTags,
        ec2:DeleteVolume, ec2:DescribeAvailabilityZones, ec2:DescribeInstances, ec2:DescribeSnapshots, ec2:DescribeTags,
        ec2:DescribeVolumes, ec2:DescribeVolumesModifications, ec2:DetachVolume, ec2:ModifyVolume]
    - version: '1.36.0'
      adds: [ec2:EnableFastSnapshotRestores]
    - version: '1.46.0'
      adds: [ec2:DescribeVolumeStatus]
    - version: '1.54.0'
      adds: [ec2:CopyVolumes]
    - version: '1.59.0'
      adds: [ec2:DescribeInstanceTypes, ec2:LockSnapshot]

- id: aws-efs-csi-driver
  name: EFS CSI driver
  symptom: EFS volume operations fail
  reference: https://github.com/kubernetes-sigs/aws-efs-csi-driver/blob/{tag}/docs/iam-policy-example.json
  log_markers: ['efs.csi.aws.com', 'efs-csi-controller', 'aws-efs-csi-driver', 'ensure you have the right AWS permissions']
  service_accounts: ['kube-system/efs-csi-controller-sa']
  addon: aws-efs-csi-driver
  optional: [['s3files:*'], [ec2:DescribeAvailabilityZones], [elasticfilesystem:DescribeMountTargets]]
  scopes:
    - actions: [elasticfilesystem:CreateAccessPoint, elasticfilesystem:TagResource]
      condition: {'Null': {aws:RequestTag/efs.csi.aws.com/cluster: ['false']}}
    - actions: [elasticfilesystem:DeleteAccessPoint]
      condition: {'Null': {aws:ResourceTag/efs.csi.aws.com/cluster: ['false']}}
  releases:
    - version: '1.2.0'
      adds: [elasticfilesystem:CreateAccessPoint, elasticfilesystem:DeleteAccessPoint, elasticfilesystem:DescribeAccessPoints,
        elasticfilesystem:DescribeFileSystems]
    - version: '1.4.0'
      adds: [ec2:DescribeAvailabilityZones, elasticfilesystem:DescribeMountTargets]
    - version: '1.5.4'
      adds: [elasticfilesystem:TagResource]
    - version: '3.0.0'
      adds: [s3files:CreateAccessPoint, s3files:DeleteAccessPoint, s3files:ListAccessPoints, s3files:ListFileSystems,
        s3files:TagResource]

- id: amazon-vpc-cni
  name: Amazon VPC CNI
  symptom: Pods get no IP address
  reference: https://github.com/aws/amazon-vpc-cni-k8s/blob/{tag}/docs/iam-policy.md
  user_agents: ['amazon-vpc-cni-k8s']
  log_markers: ['ipamd', 'awsutils.go', 'amazon-k8s-cni', 'amazon-vpc-cni-k8s', 'MissingIAMPermissions', 'due to missing permissions.']
  service_accounts: ['kube-system/aws-node']
  addon: vpc-cni
  on_node_role: true
  ipv4_only: true
  optional: [[ec2:DescribeSecurityGroups], [ec2:DescribeTags]]
  harmless:
    ec2:DescribeSubnets: the plugin uses the node's own subnet
  releases:
    - version: '1.11.0'
      adds: [ec2:AssignPrivateIpAddresses, ec2:AttachNetworkInterface, ec2:CreateNetworkInterface, ec2:CreateTags,
        ec2:DeleteNetworkInterface, ec2:DescribeInstanceTypes, ec2:DescribeInstances, ec2:DescribeNetworkInterfaces,
        ec2:DescribeTags, ec2:DetachNetworkInterface, ec2:ModifyNetworkInterfaceAttribute, ec2:UnassignPrivateIpAddresses]
    - version: '1.18.4'
      adds: [ec2:DescribeSubnets]
    - version: '1.23.0'
      adds: [ec2:DescribeSecurityGroups]

- id: external-dns
  name: external-dns
  symptom: DNS records are not updated
  reference: https://github.com/kubernetes-sigs/external-dns/blob/{tag}/docs/tutorials/aws.md
  user_agents: ['ExternalDNS/']
  log_markers: ['external-dns', 'records retrieval failed', 'Failure in zone', 'Failed to do run once']
  service_accounts: ['external-dns/external-dns', 'kube-system/external-dns', 'default/external-dns']
  addon: external-dns
  optional: [['route53:ListTags*']]
  releases:
    - version: '0.7.0'
      adds: [route53:ChangeResourceRecordSets, route53:ListHostedZones, route53:ListResourceRecordSets]
    - version: '0.13.6'
      adds: [route53:ListTagsForResource]
    - version: '0.17.0'
      adds: [route53:ListTagsForResources]
      drops: [route53:ListTagsForResource]

- id: cert-manager
  name: cert-manager
  symptom: Certificates are not issued
  reference: https://github.com/cert-manager/website/blob/master/content/docs/configuration/acme/dns01/route53.md
  user_agents: ['cert-manager']
  log_markers: ['cert-manager', 'Error presenting challenge', 'determine Route 53 hosted zone ID', 'change Route 53 record set']
  service_accounts: ['cert-manager/cert-manager']
  addon: cert-manager
  optional: [[route53:ListHostedZonesByName], [route53:ListResourceRecordSets]]
  releases:
    - version: '0'
      adds: [route53:ChangeResourceRecordSets, route53:GetChange, route53:ListHostedZonesByName, route53:ListResourceRecordSets]

- id: openshift-machine-api
  name: OpenShift Machine API
  symptom: Machines cannot be managed
  reference: https://github.com/openshift/machine-api-operator/blob/{branch}/install/0000_30_machine-api-operator_00_credentials-request.yaml
  user_agents: ['openshift.io cluster-api-provider-aws']
  log_markers: ['openshift-machine-api', 'machine.openshift.io', 'machine-api-controllers', 'error launching instance']
  service_accounts: ['openshift-machine-api/machine-api-controllers']
  credentials_request: openshift-machine-api-aws
  optional: [[iam:CreateServiceLinkedRole], [kms:CreateGrant], [kms:Decrypt], [kms:DescribeKey], [kms:Encrypt], [kms:GenerateDataKey],
    [kms:GenerateDataKeyWithoutPlainText], [kms:ListGrants], [kms:RevokeGrant]]
  build_version: true
  releases:
    - version: '4.6'
      adds: [ec2:CreateTags, ec2:DescribeAvailabilityZones, ec2:DescribeDhcpOptions, ec2:DescribeImages, ec2:DescribeInstances,
        ec2:DescribeSecurityGroups, ec2:DescribeSubnets, ec2:DescribeVpcs, ec2:RunInstances, ec2:TerminateInstances,
        elasticloadbalancing:DescribeLoadBalancers, elasticloadbalancing:DescribeTargetGroups,
        elasticloadbalancing:RegisterInstancesWithLoadBalancer, elasticloadbalancing:RegisterTargets,
        iam:CreateServiceLinkedRole, iam:PassRole, kms:CreateGrant, kms:Decrypt, kms:DescribeKey, kms:Encrypt,
        kms:GenerateDataKey, kms:GenerateDataKeyWithoutPlainText, kms:ListGrants, kms:RevokeGrant]
    - version: '4.8'
      adds: [elasticloadbalancing:DeregisterTargets]
    - version: '4.9'
      adds: [ec2:DescribeInternetGateways, ec2:DescribeRegions, elasticloadbalancing:DescribeTargetHealth]
    - version: '4.12'
      adds: [ec2:DescribeInstanceTypes]
    - version: '4.18'
      adds: [kms:ReEncrypt*]
    - version: '4.22'
      adds: [ec2:AllocateHosts, ec2:ReleaseHosts]

- id: openshift-ingress
  name: OpenShift Ingress Operator
  symptom: DNS records of routes are not published
  reference: https://github.com/openshift/cluster-ingress-operator/blob/{branch}/manifests/00-ingress-credentials-request.yaml
  user_agents: ['openshift.io ingress-operator', 'openshift.io/ingress-operator', 'openshift.io-ingress-operator']
  log_markers: ['openshift-ingress-operator', 'dns_controller']
  service_accounts: ['openshift-ingress-operator/ingress-operator']
  credentials_request: openshift-ingress
  hosted_policy: ROSAIngressOperatorPolicy
  releases:
    - version: '4.6'
      adds: [elasticloadbalancing:DescribeLoadBalancers, route53:ChangeResourceRecordSets, route53:ListHostedZones, tag:GetResources]
    - version: '4.12'
      adds: [route53:ListTagsForResources]
    - version: '4.14'
      adds: [sts:AssumeRole]

- id: openshift-image-registry
  name: OpenShift Image Registry
  symptom: The image registry cannot use its bucket
  reference: https://github.com/openshift/cluster-image-registry-operator/blob/{branch}/manifests/01-registry-credentials-request.yaml
  user_agents: ['openshift.io cluster-image-registry-operator']
  log_markers: ['openshift-image-registry', 'imageregistry.operator.openshift.io']
  service_accounts: ['openshift-image-registry/cluster-image-registry-operator', 'openshift-image-registry/registry']
  credentials_request: openshift-image-registry
  hosted_policy: ROSAImageRegistryOperatorPolicy
  build_version: true
  releases:
    - version: '4.6'
      adds: [s3:AbortMultipartUpload, s3:CreateBucket, s3:DeleteBucket, s3:DeleteObject, s3:GetBucketLocation,
        s3:GetBucketPublicAccessBlock, s3:GetBucketTagging, s3:GetEncryptionConfiguration, s3:GetLifecycleConfiguration,
        s3:GetObject, s3:HeadBucket, s3:ListBucket, s3:ListBucketMultipartUploads, s3:PutBucketPublicAccessBlock,
        s3:PutBucketTagging, s3:PutEncryptionConfiguration, s3:PutLifecycleConfiguration, s3:PutObject]
    - version: '4.7'
      adds: [s3:ListMultipartUploadParts]
      drops: [s3:HeadBucket]

- id: openshift-ebs-csi
  name: OpenShift EBS CSI driver
  symptom: EBS volume operations fail
  reference: https://github.com/openshift/cluster-storage-operator/blob/{branch}/manifests/03_credentials_request_aws.yaml
  service_accounts: ['openshift-cluster-csi-drivers/aws-ebs-csi-driver-operator', 'openshift-cluster-csi-drivers/aws-ebs-csi-driver-controller-sa']
  credentials_request: aws-ebs-csi-driver-operator
  hosted_policy: ROSAAmazonEBSCSIDriverOperatorPolicy
  optional: *ebs_optional
  repackages: aws-ebs-csi-driver
  releases:
    - version: '4.6'
      adds: [ec2:AttachVolume, ec2:CreateSnapshot, ec2:CreateTags, ec2:CreateVolume, ec2:DeleteSnapshot, ec2:DeleteTags,
        ec2:DeleteVolume, ec2:DescribeInstances, ec2:DescribeSnapshots, ec2:DescribeTags, ec2:DescribeVolumes,
        ec2:DescribeVolumesModifications, ec2:DetachVolume, ec2:ModifyVolume]
    - version: '4.10'
      adds: [kms:CreateGrant, kms:Decrypt, kms:DescribeKey, kms:Encrypt, kms:GenerateDataKey, kms:GenerateDataKeyWithoutPlainText,
        kms:ListGrants, kms:RevokeGrant]
    - version: '4.13'
      adds: [kms:ReEncrypt*]
    - version: '4.14'
      adds: [ec2:DescribeAvailabilityZones, ec2:EnableFastSnapshotRestores]

- id: openshift-cloud-network-config
  name: OpenShift Cloud Network Config Controller
  symptom: Egress IPs are not assigned
  reference: https://github.com/openshift/cluster-network-operator/blob/{branch}/manifests/02-cncc-credentials.yaml
  log_markers: ['cloud-network-config-controller', 'CloudPrivateIPConfig']
  service_accounts: ['openshift-cloud-network-config-controller/cloud-network-config-controller']
  credentials_request: openshift-cloud-network-config-controller-aws
  hosted_policy: ROSACloudNetworkConfigOperatorPolicy
  releases:
    - version: '4.10'
      adds: [ec2:AssignIpv6Addresses, ec2:AssignPrivateIpAddresses, ec2:DescribeInstanceStatus, ec2:DescribeInstanceTypes,
        ec2:DescribeInstances, ec2:DescribeNetworkInterfaces, ec2:DescribeSubnets, ec2:UnassignIpv6Addresses,
        ec2:UnassignPrivateIpAddresses]

# The rest have no history of releases.

- id: cluster-api-provider-aws
  name: Cluster API Provider AWS
  symptom: Machines cannot be managed
  reference: https://cluster-api-aws.sigs.k8s.io/topics/iam-permissions
  user_agents: ['aws.cluster.x-k8s.io']
  log_markers: ['capa-controller-manager', 'AWSMachine', 'infrastructure.cluster.x-k8s.io']
  service_accounts: ['capa-system/capa-controller-manager', 'kube-system/capa-controller-manager']
  hosted_policy: ROSANodePoolManagementPolicy
  on_node_role: true
  varies: true
  releases:
    - version: '0'
      adds: [ec2:AuthorizeSecurityGroupIngress, ec2:CreateTags, ec2:DescribeDhcpOptions, ec2:DescribeImages,
        ec2:DescribeInstanceTypes, ec2:DescribeInstances, ec2:DescribeInternetGateways,
        ec2:DescribeNetworkInterfaceAttribute, ec2:DescribeNetworkInterfaces, ec2:DescribeRouteTables,
        ec2:DescribeSecurityGroups, ec2:DescribeSubnets, ec2:DescribeVpcs, ec2:ModifyNetworkInterfaceAttribute,
        ec2:RunInstances, ec2:TerminateInstances, iam:CreateServiceLinkedRole, iam:PassRole, kms:CreateGrant,
        kms:DescribeKey, kms:GenerateDataKeyWithoutPlaintext, sqs:DeleteMessage, sqs:ReceiveMessage]

- id: hypershift-control-plane-operator
  name: HyperShift control plane operator
  symptom: The hosted control plane cannot manage its endpoint and DNS records
  reference: https://docs.aws.amazon.com/aws-managed-policy/latest/reference/ROSAControlPlaneOperatorPolicy.html
  user_agents: ['openshift.io hypershift', 'openshift.io/hypershift']
  log_markers: ['AWSEndpointService']
  service_accounts: ['kube-system/control-plane-operator']
  hosted_policy: ROSAControlPlaneOperatorPolicy
  varies: true
  releases:
    - version: '0'
      adds: [ec2:AuthorizeSecurityGroupEgress, ec2:AuthorizeSecurityGroupIngress, ec2:CreateSecurityGroup,
        ec2:CreateTags, ec2:CreateVpcEndpoint, ec2:DeleteSecurityGroup, ec2:DeleteTags, ec2:DeleteVpcEndpoints,
        ec2:DescribeSecurityGroups, ec2:DescribeSubnets, ec2:DescribeVpcEndpoints, ec2:DescribeVpcs,
        ec2:ModifyVpcEndpoint, ec2:RevokeSecurityGroupEgress, ec2:RevokeSecurityGroupIngress,
        route53:ChangeResourceRecordSets, route53:ListHostedZones, route53:ListResourceRecordSets]

- id: hypershift-kms-provider
  name: HyperShift KMS provider
  symptom: The API server cannot read or write secrets
  reference: https://docs.aws.amazon.com/aws-managed-policy/latest/reference/ROSAKMSProviderPolicy.html
  service_accounts: ['kube-system/kms-provider']
  hosted_policy: ROSAKMSProviderPolicy
  scopes: [{actions: ['kms:*'], resources: [REPLACE_WITH_THE_ARN]}]
  varies: true
  releases:
    - version: '0'
      adds: [kms:Decrypt, kms:DescribeKey, kms:Encrypt]

- id: aws-cloud-controller-manager
  name: AWS cloud controller manager
  symptom: Services get no load balancer
  reference: https://cloud-provider-aws.sigs.k8s.io/prerequisites/
  log_markers: ['SyncLoadBalancerFailed', 'cloud-controller-manager']
  service_accounts: ['kube-system/cloud-controller-manager', 'kube-system/kube-controller-manager']
  hosted_policy: ROSAKubeControllerPolicy
  on_node_role: true
  varies: true
  releases:
    - version: '0'
      adds: [ec2:AuthorizeSecurityGroupIngress, ec2:CreateSecurityGroup, ec2:CreateTags, ec2:DeleteSecurityGroup,
        ec2:DescribeAvailabilityZones, ec2:DescribeInstances, ec2:DescribeRouteTables, ec2:DescribeSecurityGroups,
        ec2:DescribeSubnets, ec2:DescribeVpcs, ec2:RevokeSecurityGroupIngress, elasticloadbalancing:AddTags,
        elasticloadbalancing:ApplySecurityGroupsToLoadBalancer, elasticloadbalancing:AttachLoadBalancerToSubnets,
        elasticloadbalancing:ConfigureHealthCheck, elasticloadbalancing:CreateListener,
        elasticloadbalancing:CreateLoadBalancer, elasticloadbalancing:CreateLoadBalancerListeners,
        elasticloadbalancing:CreateLoadBalancerPolicy, elasticloadbalancing:CreateTargetGroup,
        elasticloadbalancing:DeleteListener, elasticloadbalancing:DeleteLoadBalancer,
        elasticloadbalancing:DeleteLoadBalancerListeners, elasticloadbalancing:DeleteTargetGroup,
        elasticloadbalancing:DeregisterInstancesFromLoadBalancer, elasticloadbalancing:DeregisterTargets,
        elasticloadbalancing:DescribeListeners, elasticloadbalancing:DescribeLoadBalancerAttributes,
        elasticloadbalancing:DescribeLoadBalancerPolicies, elasticloadbalancing:DescribeLoadBalancers,
        elasticloadbalancing:DescribeTargetGroupAttributes, elasticloadbalancing:DescribeTargetGroups,
        elasticloadbalancing:DescribeTargetHealth, elasticloadbalancing:DetachLoadBalancerFromSubnets,
        elasticloadbalancing:ModifyListener, elasticloadbalancing:ModifyLoadBalancerAttributes,
        elasticloadbalancing:ModifyTargetGroup, elasticloadbalancing:ModifyTargetGroupAttributes,
        elasticloadbalancing:RegisterInstancesWithLoadBalancer, elasticloadbalancing:RegisterTargets,
        elasticloadbalancing:SetLoadBalancerPoliciesForBackendServer,
        elasticloadbalancing:SetLoadBalancerPoliciesOfListener, kms:DescribeKey]

- id: external-secrets
  name: External Secrets Operator
  symptom: Secrets are not synced
  reference: https://external-secrets.io/latest/provider/aws-secrets-manager/
  user_agents: ['external-secrets']
  log_markers: ['external-secrets', 'ExternalSecret']
  service_accounts: ['external-secrets/external-secrets']
  varies: true
  scopes:
    - actions: [secretsmanager:DescribeSecret, 'secretsmanager:Get*', secretsmanager:ListSecretVersionIds, 'ssm:Get*']
      resources: [REPLACE_WITH_THE_ARN]
  releases:
    - version: '0'
      adds: [secretsmanager:BatchGetSecretValue, secretsmanager:DescribeSecret, secretsmanager:GetResourcePolicy,
        secretsmanager:GetSecretValue, secretsmanager:ListSecretVersionIds, secretsmanager:ListSecrets,
        ssm:DescribeParameters, ssm:GetParameter, ssm:GetParameters, ssm:GetParametersByPath]

- id: mountpoint-s3-csi-driver
  name: Mountpoint for Amazon S3 CSI driver
  symptom: Pods cannot use their S3 volumes
  reference: https://github.com/awslabs/mountpoint-s3/blob/main/doc/CONFIGURATION.md
  user_agents: ['s3-csi-driver/']
  log_markers: ['s3.csi.aws.com']
  service_accounts: ['kube-system/s3-csi-driver-sa']
  addon: aws-mountpoint-s3-csi-driver
  varies: true
  scopes: [{actions: ['s3:*'], resources: [REPLACE_WITH_THE_ARN]}]
  releases:
    - version: '0'
      adds: [s3:AbortMultipartUpload, s3:DeleteObject, s3:GetObject, s3:ListBucket, s3:PutObject]

- id: aws-fsx-csi-driver
  name: FSx for Lustre CSI driver
  symptom: FSx volume operations fail
  reference: https://github.com/kubernetes-sigs/aws-fsx-csi-driver/blob/master/docs/install.md
  log_markers: ['fsx.csi.aws.com', 'fsx-csi-controller']
  service_accounts: ['kube-system/fsx-csi-controller-sa']
  addon: aws-fsx-csi-driver
  varies: true
  releases:
    - version: '0'
      adds: [fsx:CreateFileSystem, fsx:DeleteFileSystem, fsx:DescribeFileSystems, fsx:TagResource, fsx:UpdateFileSystem]

- id: fluent-bit
  name: Fluent Bit
  symptom: Logs are not shipped
  reference: https://docs.fluentbit.io/manual/pipeline/outputs/cloudwatch
  user_agents: ['aws-fluent-bit']
  log_markers: ['[output:cloudwatch', '[output:kinesis', '[output:s3:', 'fluent-bit']
  service_accounts: ['amazon-cloudwatch/fluent-bit']
  on_node_role: true
  varies: true
  scopes: [{actions: ['firehose:*', 'kinesis:*', 's3:*'], resources: [REPLACE_WITH_THE_ARN]}]
  releases:
    - version: '0'
      adds: [firehose:PutRecordBatch, kinesis:PutRecords, logs:CreateLogGroup, logs:CreateLogStream,
        logs:DescribeLogStreams, logs:PutLogEvents, logs:PutRetentionPolicy, s3:PutObject]

- id: cloudwatch-agent
  name: CloudWatch agent
  symptom: Metrics and logs do not reach CloudWatch
  reference: https://docs.aws.amazon.com/aws-managed-policy/latest/reference/CloudWatchAgentServerPolicy.html
  user_agents: ['CloudWatchAgent/']
  log_markers: ['cloudwatch-agent']
  service_accounts: ['amazon-cloudwatch/cloudwatch-agent']
  addon: amazon-cloudwatch-observability
  on_node_role: true
  varies: true
  scopes: [{actions: [ssm:GetParameter], resources: ['arn:aws:ssm:*:*:parameter/AmazonCloudWatch-*']}]
  releases:
    - version: '0'
      adds: [cloudwatch:PutMetricData, ec2:DescribeTags, ec2:DescribeVolumes, logs:CreateLogGroup, logs:CreateLogStream,
        logs:DescribeLogGroups, logs:DescribeLogStreams, logs:PutLogEvents, logs:PutRetentionPolicy, ssm:GetParameter,
        xray:GetSamplingRules, xray:GetSamplingStatisticSummaries, xray:GetSamplingTargets, xray:PutTelemetryRecords,
        xray:PutTraceSegments]

- id: aws-node-termination-handler
  name: AWS Node Termination Handler
  symptom: Nodes are not drained before they stop
  reference: https://github.com/aws/aws-node-termination-handler#readme
  log_markers: ['node-termination-handler', 'SQS_MONITOR']
  service_accounts: ['kube-system/aws-node-termination-handler']
  varies: true
  scopes: [{actions: ['sqs:*'], resources: [REPLACE_WITH_THE_ARN]}]
  releases:
    - version: '0'
      adds: [autoscaling:CompleteLifecycleAction, autoscaling:DescribeAutoScalingInstances, autoscaling:DescribeTags,
        ec2:DescribeInstances, sqs:DeleteMessage, sqs:ReceiveMessage]

- id: velero
  name: Velero
  symptom: Backups fail
  reference: https://github.com/vmware-tanzu/velero-plugin-for-aws#readme
  log_markers: ['velero', 'BackupStorageLocation']
  service_accounts: ['velero/velero', 'velero/velero-server']
  varies: true
  scopes: [{actions: ['s3:*'], resources: [REPLACE_WITH_THE_ARN]}]
  releases:
    - version: '0'
      adds: [ec2:CreateSnapshot, ec2:CreateTags, ec2:CreateVolume, ec2:DeleteSnapshot, ec2:DescribeSnapshots,
        ec2:DescribeVolumes, s3:AbortMultipartUpload, s3:DeleteObject, s3:GetObject, s3:ListBucket,
        s3:ListMultipartUploadParts, s3:PutObject, s3:PutObjectTagging]

- id: keda
  name: KEDA
  symptom: Workloads do not scale on events
  reference: https://keda.sh/docs/latest/authentication-providers/aws/
  log_markers: ['keda-operator', 'ScaledObject', 'KEDAScalerFailed']
  service_accounts: ['keda/keda-operator']
  varies: true
  scopes: [{actions: ['kinesis:*', 'sqs:*'], resources: [REPLACE_WITH_THE_ARN]}]
  releases:
    - version: '0'
      adds: [cloudwatch:GetMetricData, kinesis:DescribeStreamSummary, sqs:GetQueueAttributes]
