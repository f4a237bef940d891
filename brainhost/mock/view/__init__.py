"""The live terminal view. Whatever comes from a brain file is drawn as `Text`, never as markup."""
