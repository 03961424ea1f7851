<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:fo="http://www.w3.org/1999/XSL/Format">
  <xsl:template name="main">
    <fo:root>
      <fo:layout-master-set>
        <fo:simple-page-master master-name="page" page-width="15cm" page-height="15cm"><fo:region-body/></fo:simple-page-master>
      </fo:layout-master-set>
      <fo:page-sequence master-reference="page">
        <fo:flow flow-name="xsl-region-body">
          <xsl:for-each-group select="for $n in 2 to 2000 return $n[every $d in 2 to $n - 1 satisfies $n mod $d != 0]" group-by=". idiv 100">
            <fo:block text-align="justify"><xsl:value-of select="current-group() ! format-integer(., 'w')" separator=", "/></fo:block>
          </xsl:for-each-group>
          <fo:block><fo:instream-foreign-object>
            <svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"><circle cx="25" cy="25" r="20" fill="teal"/></svg>
          </fo:instream-foreign-object></fo:block>
        </fo:flow>
      </fo:page-sequence>
    </fo:root>
  </xsl:template>
</xsl:stylesheet>
