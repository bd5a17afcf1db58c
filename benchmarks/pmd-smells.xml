<?xml version="1.0"?>
<ruleset name="smells" xmlns="http://pmd.sourceforge.net/ruleset/2.0.0">
  <description>PMD's counterparts of Creak's smell rules, with default thresholds.</description>
  <rule ref="category/java/design.xml/CyclomaticComplexity"/>
  <rule ref="category/java/design.xml/DataClass"/>
  <rule ref="category/java/design.xml/GodClass"/>
  <rule ref="category/java/design.xml/NcssCount"/>
</ruleset>
