# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "registry.terraform.io/hashicorp/null" {
  version     = "3.2.4"
  constraints = "~> 3.2"
  hashes = [
    "h1:F3UeAbi+E4vVRZOADYX2/Fidnd7DtBuah2cyxMRvxAM=",
    "zh:65574b735e3d9ab403e451e38dcbdbcd537c706f6a841004dc938d3c35542493",
    "zh:91fb5c51144447e9f7394f4e3b11381298d4a85555451e8a7671c12dcb903a40",
    "zh:b7325cb11b7638a545aa5744ae6f80868541c9581bbe82cb3d27e59b51519763",
    "zh:ba40db17caa4623e1ae33759d920ad6d6f4c9d6f561396d38bb52a728217c71d",
    "zh:ceb2bbd1f949d7ea5d52ac8d5601af299ea304374aebd3335b50b79e3aaf09ad",
    "zh:fcab401c46ff0a96dafa7bfa69754a4db78d74d23e4f0a00e2a1773cd989c0e7",
  ]
}

provider "registry.terraform.io/hashicorp/random" {
  version     = "3.7.2"
  constraints = "~> 3.6, >= 3.7.0"
  hashes = [
    "h1:IVo8U7wVE3Ulu5HAmIfVREFAeevjZByYkd7r8D0v3Yc=",
    "h1:UiXSBh2MwKr0kqEVAtX4JSdDeh94M3aFzvF/om6j//Q=",
    "h1:itC7Jv8KmaQ0eHnV0GwzwGJ6zsqYcDjf20IRBpwMEKk=",
    "h1:uP68ClcrHjeCMqT7KMAMve9V821i63S1r2a+b4QbqCI=",
    "zh:445c80014d94e62d0b939f90bbdf852b9dcb9958adad5b471dd438e07b53c7c8",
    "zh:78f0d24f1c490463a980db3f014e0fd4a073f01edd37abdae94400becddc4460",
    "zh:91fb5c51144447e9f7394f4e3b11381298d4a85555451e8a7671c12dcb903a40",
    "zh:c8813f2ae5e9347a9cc04f87a7818476869898438933c7122c484ee196a53f48",
    "zh:dbfd23a6e4f98c58c3b257f6671a1430bf26dc8b80f3254fb65b6911fafd614b",
    "zh:f3afa6adff1a3e1443050a4b1db7e81cb9c6c61769af7c03ff124bf3e60e6f9e",
  ]
}
