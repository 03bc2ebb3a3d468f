<knowledge-base format="1">
  <domain name="country" Required="true" Closed="true" IgnoreCase="true" IgnoreAccents="true"
      Delimiters="-" CorrectFrom="0.8" SuggestFrom="0.7">
    <value name="France"/>
    <value name="Germany">
      <synonym>Deutschland</synonym>
    </value>
    <invalid>n/a</invalid>
  </domain>
  <domain name="postcode">
    <pattern name="five digits">[0-9]{5}</pattern>
    <rule name="not a placeholder">value != "00000"</rule>
  </domain>
</knowledge-base>
