<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ name | truncate(16, end="", leeway=0) }}</ShortName>
  <Description>{{ _("Search with %(name)s", name=name) }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image>{{ address }}{{ assets.logo }}</Image>
  <Url type="text/html" method="get" template="{{ address }}search?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" method="get" template="{{ address }}api/suggest?q={searchTerms}"/>
  <Url type="application/opensearchdescription+xml" rel="self" template="{{ address }}opensearch.xml"/>
</OpenSearchDescription>
