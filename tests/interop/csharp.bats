#!/usr/bin/env bats
# The NuGet package, used by a project outside the checkout.

load ../cli/common
load ../cli/csharp

setup_file() {
    command -v dotnet >/dev/null || skip_file "no dotnet; install the .NET SDK" || return 0
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR enter_scratch
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
    export DOTNET_CLI_HOME=$PWD NUGET_PACKAGES=$PWD/packages
    make -C "$REPO" BUILD="$KE_BUILD" WERROR=1 nuget
    bundle_for_csharp
    mkdir feed game
    cp "$KE_BUILD"/csharp/*.nupkg feed
    cp "$REPO"/tests/tools/csharp/*.cs Asset.cs game
    cat >game/Game.csproj <<END
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(dotnet --version | cut -d. -f1).0</TargetFramework>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="KeAssets" Version="*" /></ItemGroup>
</Project>
END
    dotnet build game --source "$PWD/feed" --disable-build-servers -warnaserror -c Release -o built
}

setup() {
    skip_with_file
    cd "$BATS_FILE_TMPDIR" || return
}

@test "every struct has C's size and offsets, and every function is in the library that it names" {
    dotnet built/Game.dll layout >assertions
    agrees_with_c <assertions
}

@test "a game with no unsafe code loads each type" {
    same "$(dotnet built/Game.dll)" played
}
